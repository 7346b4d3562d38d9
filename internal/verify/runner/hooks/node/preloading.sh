# Sourced by a shim: starts $real, which is node, with the preload. A script that sets
# NODE_OPTIONS would drop one that was put there any earlier.
case ${NODE_OPTIONS-} in
  *"$hooks/node/preload.cjs"*) ;;
  *) export NODE_OPTIONS="--require \"$hooks/node/preload.cjs\"${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
exec "$real" "$@"
