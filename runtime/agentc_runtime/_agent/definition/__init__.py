"""The parts that generated code builds an agent from, and what they can see of a run."""
