"""Why a project cannot be packaged."""


class CannotPackage(Exception):
    pass
