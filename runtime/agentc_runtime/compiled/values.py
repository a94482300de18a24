"""What generated models are made of. Each type accepts what its JSON Schema accepts."""

from agentc_runtime.compiled._base_model import Model, Omittable
from agentc_runtime.compiled._environment import from_environment
from agentc_runtime.compiled._markers import Constraints, Instance, OneOf
from agentc_runtime.compiled._scalars import Date, DateTime, Email, ExactDecimal, Integer, Number, Secret, Url, Uuid

Limits = Constraints
"""Its name in code that version 0.1 generated."""

__all__ = [
    "Constraints",
    "Date",
    "DateTime",
    "Email",
    "ExactDecimal",
    "Instance",
    "Integer",
    "Limits",
    "Model",
    "Number",
    "Omittable",
    "OneOf",
    "Secret",
    "Url",
    "Uuid",
    "from_environment",
]
