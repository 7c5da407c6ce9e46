"""One module for each DVC stage: it reads its parameters, calls hgf and writes its outputs."""

from hgf.compute.runtime import own_process

own_process()
