"""What is known of providers and their models. The compiler reads this too, so it needs only the standard library."""

from agentc_runtime._catalog.facts import ModelFacts, SchemaDialect
from agentc_runtime._catalog.models import current_models, facts_for
from agentc_runtime._catalog.providers import PROVIDERS, Provider

__all__ = ["PROVIDERS", "ModelFacts", "Provider", "SchemaDialect", "current_models", "facts_for"]
