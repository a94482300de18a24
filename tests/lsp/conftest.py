import pytest_asyncio

from support.editor import Editor


@pytest_asyncio.fixture
async def start(scratch):
    """Starts `agentc lsp` for an editor, in a workspace whose path has to be escaped in a URI."""
    scratch.root /= "my côté #1"
    scratch.root.mkdir()
    editors = []

    async def started(*args, **options):
        editors.append(editor := Editor(scratch.root))
        await editor.start(*args, **options)
        return editor

    yield started
    for editor in editors:
        await editor.stop()
