"""HDFS and YARN with one node."""

import os
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

from tools.cluster import installation
from tools.cluster.daemons import HOST, daemons, free_ports

# Pig adds a garbage collector of its own choice.
_JAVA = "-Xmx400m -XX:TieredStopAtLevel=1"
_ADDRESSES = {
    "hdfs": [
        "dfs.namenode.rpc-address",
        "dfs.namenode.http-address",
        "dfs.datanode.address",
        "dfs.datanode.http.address",
        "dfs.datanode.ipc.address",
    ],
    "yarn": [
        "yarn.resourcemanager.address",
        "yarn.resourcemanager.admin.address",
        "yarn.resourcemanager.resource-tracker.address",
        "yarn.resourcemanager.scheduler.address",
        "yarn.resourcemanager.webapp.address",
        "yarn.nodemanager.address",
        "yarn.nodemanager.localizer.address",
        "yarn.nodemanager.webapp.address",
    ],
    "mapred": [
        "mapreduce.jobhistory.address",
        "mapreduce.jobhistory.admin.address",
        "mapreduce.jobhistory.webapp.address",
    ],
}


@dataclass(frozen=True)
class Hadoop:
    # hdfs://HOST:PORT and webhdfs://HOST:PORT
    hdfs: str
    webhdfs: str
    # What a user of this cluster has set.
    environment: Mapping[str, str]


def _settings(folder: Path) -> dict[str, dict[str, object]]:
    ports = iter(free_ports(1 + sum(map(len, _ADDRESSES.values()))))
    sites: dict[str, dict[str, object]] = {
        site: {name: f"{HOST}:{next(ports)}" for name in names}
        for site, names in _ADDRESSES.items()
    }
    classpath = f"{folder / 'conf'},{installation.HOME}/lib/*"
    sites["core"] = {
        "fs.defaultFS": f"hdfs://{sites['hdfs']['dfs.namenode.rpc-address']}",
        "hadoop.tmp.dir": folder / "data",
    }
    sites["hdfs"] |= {"dfs.replication": 1, "dfs.datanode.hostname": HOST}
    sites["yarn"] |= {
        "yarn.application.classpath": classpath,
        "yarn.nodemanager.hostname": HOST,
        "yarn.nodemanager.aux-services": "mapreduce_shuffle",
        "yarn.nodemanager.log-dirs": folder / "containers",
        "yarn.nodemanager.resource.memory-mb": 4096,
        "yarn.nodemanager.pmem-check-enabled": "false",
        "yarn.nodemanager.vmem-check-enabled": "false",
        "yarn.nodemanager.disk-health-checker.enable": "false",
        "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": 200,
        "yarn.scheduler.capacity.root.queues": "default",
        "yarn.scheduler.capacity.root.default.capacity": 100,
        "yarn.scheduler.capacity.maximum-am-resource-percent": 0.5,
    }
    sites["mapred"] |= {
        "mapreduce.framework.name": "yarn",
        "mapreduce.application.classpath": classpath,
        "mapreduce.shuffle.port": next(ports),
        "mapreduce.map.java.opts": _JAVA,
        "mapreduce.reduce.java.opts": _JAVA,
        "mapreduce.client.progressmonitor.pollinterval": 200,
        "yarn.app.mapreduce.am.command-opts": _JAVA,
        "yarn.app.mapreduce.am.resource.mb": 1024,
        "yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms": 200,
    }
    return sites


def write_site(path: Path, settings: Mapping[str, object]) -> None:
    properties = "".join(
        f"  <property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    )
    path.write_text(f"<configuration>\n{properties}</configuration>\n")


@contextmanager
def start(folder: Path) -> Iterator[Hadoop]:
    """Keeps its data, configuration and logs in `folder`."""
    sites = _settings(folder)
    (folder / "conf").mkdir(parents=True)
    for site, settings in sites.items():
        write_site(folder / "conf" / f"{site}-site.xml", settings)
    users = installation.environment() | {
        "HADOOP_CONF_DIR": str(folder / "conf"),
        "HADOOP_OPTS": installation.QUICK_START,
    }
    java = subprocess.getoutput('readlink -f "$(command -v java)"')
    # Nothing of this process's Python reaches the node.
    nodes = users | {
        "PATH": os.defpath + ":/usr/local/bin",
        "JAVA_HOME": str(Path(java).parents[1]),
    }
    hadoop = installation.HOME / "bin" / "hadoop"
    with daemons(folder, nodes) as daemon:
        name_node = "org.apache.hadoop.hdfs.server.namenode.NameNode"
        subprocess.run([hadoop, name_node, "-format"], env=nodes, check=True, capture_output=True)
        daemon("name-node", hadoop, name_node).wait_for("NameNode RPC up")
        others = {
            "hdfs.server.datanode.DataNode": "Successfully sent block report",
            "yarn.server.resourcemanager.ResourceManager": "from NEW to RUNNING",
            "yarn.server.nodemanager.NodeManager": "Registered with ResourceManager",
            "mapreduce.v2.hs.JobHistoryServer": "Instantiated HistoryClientService",
        }
        starting = [
            (daemon(name.rpartition(".")[2], hadoop, f"org.apache.hadoop.{name}"), ready)
            for name, ready in others.items()
        ]
        for server, ready in starting:
            server.wait_for(ready)
        web = sites["hdfs"]["dfs.namenode.http-address"]
        yield Hadoop(str(sites["core"]["fs.defaultFS"]), f"webhdfs://{web}", users)
