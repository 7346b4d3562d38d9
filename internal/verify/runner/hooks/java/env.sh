# Maven, Gradle and their wrappers are started by path, but all run $JAVA_HOME/bin/java. So this
# folder becomes JAVA_HOME: links to all of the real one, but for that program.
jdk=${JAVA_HOME-}
if [ -z "$jdk" ] && command -v java >/dev/null; then
  jdk=$(readlink -f "$(command -v java)")
  jdk=${jdk%/bin/java}
fi
if [ -x "$jdk/bin/java" ] && [ -f "$jdk/release" ]; then
  # Both complain of the one name that is already there.
  ln -s "$jdk"/* "$hooks/java" 2>/dev/null
  ln -s "$jdk"/bin/* "$hooks/java/bin" 2>/dev/null
  export AUTOFIXD_JAVA_HOME="$jdk" JAVA_HOME="$hooks/java"
fi
