"""The graph of a workflow. It imports only pydantic and the standard library, and does no I/O of its own.

A workflow is compiled to one async function, with an `async with flow.step(...)` for each step. Apart from its steps
that function has no effects. So after a pause or a crash it is simply called again, and the finished steps give what
they gave before.
"""
