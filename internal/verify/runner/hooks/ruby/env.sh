# RUBYOPT has no quotes, so a path with a space goes through RUBYLIB, which a command is likelier to replace.
case $hooks in
  *[[:space:]]*) export RUBYLIB="${RUBYLIB:+$RUBYLIB:}$hooks/ruby" RUBYOPT="${RUBYOPT-} -rautofixd" ;;
  *) export RUBYOPT="${RUBYOPT-} -r$hooks/ruby/autofixd.rb" ;;
esac
