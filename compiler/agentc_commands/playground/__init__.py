"""The playground of `agentc dev`: a page, its server on loopback, and the processes that run agents."""
