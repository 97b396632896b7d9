from typing import final

from outspace._core.layout import Layout

@final
class State:
    def __new__(cls, layout: Layout) -> State: ...
