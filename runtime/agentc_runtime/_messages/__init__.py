"""What passes between a run and a model, in a form that belongs to no provider."""
