"""What a run takes from the person at the terminal, and keeps for them: arguments, decisions and pauses."""
