"""What generated agents run on."""
