"""One reader for all typed or pasted text, whatever its layout.

`lines` splits a file. `stamps` and `speakers` take the times and the names off its lines, by the
habits of that file. `turns` joins what is left, and `doubts` refuses a file that has not all been
accounted for.
"""
