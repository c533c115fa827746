"""Seconds a word that `unbraid.define` takes, once its model and glossary are loaded.

python scripts/time_define.py [WORDS]
"""

import os
import sys
import tempfile
import time

import unbraid
from unbraid.definitions import shipped

store = tempfile.TemporaryDirectory()  # so that nothing is resumed
os.environ["UNBRAID_STORE"] = store.name
count = int(sys.argv[1]) if sys.argv[1:] else 48
first, *words = shipped.wordnet()["terms"].sample(count + 1, random_state=0).str[0]
unbraid.define([first])
wall, processor = time.perf_counter(), time.process_time()
unbraid.define(words)
wall, processor = time.perf_counter() - wall, time.process_time() - processor
print(f"{wall / count:.2f} s a word, and {processor / count:.2f} s of processor time")
