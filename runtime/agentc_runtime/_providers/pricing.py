"""Which price applies to a model's responses."""

import os
from decimal import Decimal
from time import time

from agentc_runtime._catalog import PROVIDERS
from agentc_runtime._catalog.providers import vendor_of
from agentc_runtime._dataclasses import dataclass
from agentc_runtime._extras import install_command
from agentc_runtime._messages.cost import UNKNOWN, Bill, Price
from agentc_runtime._messages.usage import Usage
from agentc_runtime._price_list import Charge, has_price_list, is_listed


@dataclass(frozen=True, slots=True)
class Pricing:
    provider: str
    name: str
    base_url: str | None
    price: Price | None

    def why_unknown(self, *, searches: bool) -> str | None:
        if self.price:
            return "its 'price' has no 'web_search'" if searches and self.price.web_search is None else None
        if not (vendor := vendor_of(self.provider, self.base_url)):
            return "the price list covers only the vendors' own services"
        if not has_price_list():
            return f"the price list is not installed ({install_command('prices')})"
        if not is_listed(vendor, self.name, searches=False):
            return "it is not in the price list"
        return None if is_listed(vendor, self.name, searches=searches) else "the price list lacks its web search"

    def billed(self, usage: Usage, searches: int) -> Usage:
        """The usage of one response, with its cost if that can be known."""
        vendor = vendor_of(self.provider, self.base_url)
        is_free = self.price is not None and not (self.price.input or self.price.output)
        if not (usage.total_tokens or is_free):  # A server that reports no tokens has still used some.
            return usage._with(UNKNOWN)
        if not (self.price or vendor):
            return usage
        charge = Charge(
            vendor=vendor or "",
            model=self.name,
            time=int(time()),
            input_tokens=usage.input_tokens,
            output_tokens=usage.output_tokens,
            cache_read_tokens=usage.cache_read_tokens,
            cache_write_tokens=usage.cache_write_tokens,
            web_searches=searches,
        )
        if self.price:
            return usage._with(Bill(self.price.cost(charge)))
        variable = "" if self.base_url else PROVIDERS[self.provider].base_url_env or ""
        return usage._with(Bill(Decimal(0), (charge,), variable if variable and os.environ.get(variable) else ""))
