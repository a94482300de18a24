"""`agentc package`: a folder with what production needs, and nothing else."""
