# Bun takes off only the quotes that are around a whole word.
BUN_OPTIONS="${BUN_OPTIONS:+$BUN_OPTIONS }--reporter=junit \"--reporter-outfile=$hooks/bun/report.xml\""
export BUN_OPTIONS="$BUN_OPTIONS \"--preload=$hooks/bun/preload.cjs\""
