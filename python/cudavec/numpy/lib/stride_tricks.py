"""Views whose elements overlap."""

from .._shapes import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
