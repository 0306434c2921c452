"""Tasks for workers, in a module that is quick to import."""

import os
import sys


def look_up(table, index):
    return table[index], os.getpid(), "pandas" in sys.modules


def away_from(parent, action, item):
    return item if os.getpid() == parent else action(item)
