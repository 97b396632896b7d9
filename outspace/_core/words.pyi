from typing import Any, final

__pyx_capi__: dict[str, Any]
TRANSFORMS: tuple[str, ...]

@final
class Word: ...

def view(token: str, transform: str, size: int = 0) -> str: ...
