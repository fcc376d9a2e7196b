#!/usr/bin/env bash
# with-hosts.sh COMMAND...: runs the command on host1, which a veth pair joins to host2.
#
# Each host is a set of namespaces, with a name, a network, shared memory and a folder
# $EVENPCA_HOSTS/local of its own. Neither reaches any other network, and all ends with the command.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

if [ $$ -ne 1 ]; then
    state=$(mktemp -d /tmp/evenpca-hosts-XXXXXX)
    trap 'rm -rf "$state"' EXIT
    as_user=(--map-current-user --keep-caps)
    [ "$(id -u)" -ne 0 ] || as_user=()
    unshare "${as_user[@]}" --net --uts --pid --mount-proc --kill-child "$0" "$state" "$@"
    exit
fi

export EVENPCA_HOSTS=$1
state=$1
shift
mkdir -p "$state"/{local,host1/scratch,host2/scratch}
printf '%s\n' '127.0.0.1 localhost' '192.0.2.1 host1' '192.0.2.2 host2' >"$state/names"
mount --bind "$state/names" /etc/hosts

mkfifo "$state/ready"
unshare --net --uts --mount sh -c 'echo && exec sleep infinity' >"$state/ready" &
host2=$!
read -r <"$state/ready"
ip link add link1 type veth peer name link2 netns $host2

for n in 2 1; do
    on_host=()
    [ $n -eq 1 ] || on_host=(nsenter --target "$host2" --net --uts --mount)
    "${on_host[@]}" sh -e <<END
hostname host$n
mount --bind "$state/host$n" "$state/local"
mount -t tmpfs shm /dev/shm
ip link set lo up
ip address add 192.0.2.$n/24 dev link$n
ip link set link$n up
END
done

cat >"$state/on-host2" <<END
#!/bin/sh
exec nsenter --target $host2 --net --uts --mount --wd="\$PWD" "\$@"
END
# This stands in for ssh. It returns at once, so that mpirun hears of host2 only over the link.
cat >"$state/agent" <<END
#!/bin/sh
shift
exec setsid --fork "$state/on-host2" sh -c "\$*" </dev/null >>"$state/host2.log" 2>&1
END
chmod 755 "$state/on-host2" "$state/agent"

export OMPI_MCA_plm_rsh_agent=$state/agent OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp
"$@"
