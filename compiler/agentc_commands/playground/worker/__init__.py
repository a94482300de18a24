"""What happens in a worker: a process of its own, because Python imports a module only once."""
