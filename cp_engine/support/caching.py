"""A cached property that takes no lock.

In Python 3.11, the one in `functools` has a single lock for all instances of a class. A job may wait for its turn
while it works one out, and the job whose turn it is would then wait for that lock for ever.
"""

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property  # noqa: TID251
else:

    class cached_property(functools.cached_property):  # noqa: TID251
        def __get__(self, instance: Any, owner: type | None = None) -> Any:
            return self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance))
