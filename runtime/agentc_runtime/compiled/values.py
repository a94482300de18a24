"""What generated models are made of. Each type accepts what its JSON Schema accepts."""

from agentc_runtime.compiled._base_model import Model, Omittable
from agentc_runtime.compiled._environment import from_environment
from agentc_runtime.compiled._markers import Instance, Limits, OneOf
from agentc_runtime.compiled._scalars import Date, DateTime, Email, ExactDecimal, Integer, Number, Secret, Url, Uuid

__all__ = [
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
