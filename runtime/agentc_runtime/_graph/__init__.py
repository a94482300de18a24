"""The graph engine. It knows nothing of models, tools or messages, and does no I/O of its own.

nodes      a node does one step and returns the next
walk       follows the nodes of a graph, for `run`, `iter` and `stream` alike
wrapper    keeps a walk inside code that wraps all of it
branches   work that runs at once, and joins
tasks      tasks whose work cannot stop the event loop
cancel     time limits, and leaving no task behind
pause      stops a walk from any depth
journal    finished steps by their paths, so that none runs again
events     what a walk tells a reader, at the reader's pace
"""
