# shellcheck shell=sh disable=SC2086,SC2154
# Starts the JVM. The launchers source this after setting:
#   jars       Nodekeel's own class path, which has only jars and always the same order
#   more_jars  what follows it, with a leading colon
#   cache      the folder for class-data archives, which need not exist or be writable
#   options    JVM options of their own
# Options are split into words on purpose.
set -f

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
if ! command -v "$java" >/dev/null; then
  echo "nodekeel: cannot find $java. Install Java 17 or later, and put it on PATH or set JAVA_HOME." >&2
  exit 127
fi

# The user's options may name an agent or a port, which only the command itself should get.
plain_java() {
  (unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS && exec "$@")
}

# Writes the archive under another name first, since the JVM can crash on one that is incomplete.
# The arguments are a command that runs the JVM.
make_archive() {
  plain_java "$@" "$java" $access -Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 \
    "-XX:ArchiveClassesAtExit=$archive.$$" -cp "$jars" io.nodekeel.cli.TrainingRun >"$archive.log" 2>&1 &&
    chmod a+r "$archive.$$" && mv -f "$archive.$$" "$archive" && rm -f "$archive.log" && return
  rm -f "$archive.$$"
  return 1
}

archive_is_current() (
  [ -f "$archive" ] && [ -r "$archive" ] || exit 1
  IFS=:
  for jar in $jars; do
    # shellcheck disable=SC3013 # Every shell in use has -nt.
    if [ "$jar" -nt "$archive" ]; then exit 1; fi
  done
)

# The log is the lock. One that a failure has left puts the next attempt off for an hour.
may_make_archive() {
  mkdir -p "$cache" && find "$archive.log" -mmin +60 -exec rm {} +
  (set -C && : >"$archive.log")
} 2>/dev/null

# gRPC's transport loads a native library and protobuf uses Unsafe, of which newer JVMs warn unless told.
access="--enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow"
given="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-} ${JAVA_OPTS:-}"

# An archive suits one build of the JVM and one class path, so each such pair has its own.
jvm=$(plain_java "$java" -Xinternalversion 2>/dev/null) || jvm=
archive=$cache/$(echo "$jvm $jars" | cksum | tr ' ' -).jsa

if [ "$*" = --prepare ]; then
  if archive_is_current || { mkdir -p "$cache" && make_archive env; }; then exit 0; fi
  echo "nodekeel: could not make $archive. Nodekeel works without it, but starts more slowly." >&2
  if [ -s "$archive.log" ]; then tail -n 5 "$archive.log" >&2; fi
  exit 1
fi

class_data=
case $jvm in
  '' | *J9*) ;; # The options below are HotSpot's.
  *)
    # The JVM's own warnings would go to standard output, among the results.
    options="$options -Xlog:all=off:stdout -Xlog:all=warning,cds*=off:stderr"
    # With its usual limits, the optimising compiler takes a whole core for the first half minute.
    options="$options -XX:MaxInlineLevel=4 -XX:InlineSmallCode=600"
    case ${1:-} in
      replay | simulate)
        # These run for long and mostly wait for memory, which larger pages make faster.
        if grep -qsF '[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
          options="$options -XX:+UseTransparentHugePages"
        fi
        ;;
      *)
        # The compiler waits ten times as long as usual, so that it leaves start-up and the first plan alone.
        options="$options -XX:Tier4InvocationThreshold=50000 -XX:Tier4MinInvocationThreshold=6000"
        options="$options -XX:Tier4CompileThreshold=150000 -XX:Tier4BackEdgeThreshold=400000"
        ;;
    esac
    # The JVM refuses to start with two collectors. Files of options may name one too.
    case $given in
      *-XX:+Use*GC* | *@* | *OptionsFile=* | *-XX:Flags=*) ;;
      *) options="$options -XX:+UseSerialGC -Xmn32m" ;;
    esac
    case $given in
      *-Xshare* | *Archive* | *-XX:AOT*) ;; # The user sees to class data.
      *)
        if archive_is_current; then
          class_data=-XX:SharedArchiveFile=$archive
        # Process 1 is a container's, whose files are thrown away and whose memory is limited.
        elif [ $$ != 1 ] && may_make_archive; then
          (exec </dev/null >/dev/null 2>&1 && make_archive nice &)
        fi
        ;;
    esac
    ;;
esac

terminal=false
if [ -t 2 ] && [ "${TERM:-}" != dumb ]; then terminal=true; fi

# JAVA_OPTS comes last, so that it overrides ours.
exec "$java" $access $options ${class_data:+"$class_data"} -Dnodekeel.terminal=$terminal ${JAVA_OPTS:-} \
  -cp "$jars$more_jars${CLASSPATH:+:$CLASSPATH}" io.nodekeel.cli.Nodekeel "$@"
