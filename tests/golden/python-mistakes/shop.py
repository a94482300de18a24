import generated  # noqa: F401


class Pool: ...


def get_total(order_id: str) -> float:
    return 20.0


def is_fine(output: str) -> bool:
    return True
