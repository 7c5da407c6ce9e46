# Both targets use the hgf on PATH, and install nothing.
.PHONY: run serve

run:
	hgf dvc repro

serve:
	hgf serve
