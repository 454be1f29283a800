"""Real PostgreSQL, Redis and S3 servers on loopback. Benchmarks use these too."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import boto3
import psycopg
import redis
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from tests.aisafe_web.serving import eventually

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"

SEARCH_PATH = os.pathsep.join(
    [
        str(Path(sys.prefix, "seaweedfs", "bin")),
        *map(str, Path("/usr/lib/postgresql").glob("*/bin")),
        os.environ["PATH"],
    ]
)
PROGRAMS = {
    name: shutil.which(name, path=SEARCH_PATH) for name in ("postgres", "redis-server", "weed")
}
MISSING = [name for name, path in PROGRAMS.items() if not path]


def free_ports(count: int) -> list[int]:
    """Below the range that clients are given, so that none is taken while a server restarts."""
    process = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    own = range(12_000 + process, 22_000, int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", 1)))
    ports: list[int] = []
    while len(ports) < count:
        port = own[uuid.uuid4().int % len(own)]
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports += {port} - set(ports)
    return ports


class Daemon:
    """Use as a context manager."""

    user: str | None = None
    stop_signal = signal.SIGKILL
    not_yet: tuple[type[Exception], ...] = (OSError,)
    env: Mapping[str, str] = {}
    command: Sequence[str]

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="aisafe-backing-"))
        (self.port,) = free_ports(1)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("a") as output:
            self.process = subprocess.Popen(
                self.command,
                stdout=output,
                stderr=output,
                cwd=self.folder,
                user=self.user,
                env=os.environ | self.env,
            )

        def answers() -> bool:
            assert self.process.poll() is None, log.read_text()
            with suppress(*self.not_yet):
                self.ping()
                return True
            return False

        eventually(answers)

    def ping(self) -> None:
        socket.create_connection(("127.0.0.1", self.port)).close()

    def stop(self) -> None:
        self.process.send_signal(self.stop_signal)
        self.process.wait(60)


class Postgres(Daemon):
    user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
    stop_signal = signal.SIGINT
    not_yet = (psycopg.OperationalError,)

    def __init__(self) -> None:
        super().__init__()
        if self.user:
            shutil.chown(self.folder, self.user)
        initdb = [Path(PROGRAMS["postgres"]).with_name("initdb"), "--no-sync", "--no-locale"]
        initdb += ["-U", "aisafe", "-A", "trust", "-E", "UTF8", "data"]
        subprocess.run(initdb, cwd=self.folder, user=self.user, check=True, capture_output=True)
        self.command = [PROGRAMS["postgres"], "-D", "data", "-h", "127.0.0.1", "-k", ""]
        self.command += ["-p", str(self.port)]
        self.url = f"postgres://aisafe@127.0.0.1:{self.port}"

    def ping(self) -> None:
        psycopg.connect(f"{self.url}/postgres").close()

    def new_database(self) -> str:
        name = f"aisafe_{uuid.uuid4().hex}"
        with psycopg.connect(f"{self.url}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"


class Redis(Daemon):
    """Saves nothing, so a restart loses the queue."""

    not_yet = (redis.RedisError,)

    def __init__(self) -> None:
        super().__init__()
        self.command = [PROGRAMS["redis-server"], "--bind", "127.0.0.1", "--save", ""]
        self.command += ["--port", str(self.port)]
        self.url = f"redis://127.0.0.1:{self.port}"

    def ping(self) -> None:
        with redis.Redis.from_url(self.url) as client:
            client.ping()


class Seaweed(Daemon):
    not_yet = (BotoCoreError, ClientError)
    env = {"WEED_MASTER_VOLUME_GROWTH_COPY_1": "1"}  # or a new bucket waits for seven volumes
    KEY, SECRET = "test-key", "test-secret"

    def __init__(self, data: Path | None = None, enter: Sequence[str] = ()) -> None:
        """`data` is a folder for the files' content, as the command prefix `enter` sees it."""
        super().__init__()
        credentials = [{"accessKey": self.KEY, "secretKey": self.SECRET}]
        identity = {"name": "test", "credentials": credentials, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("s3", "master", "volume", "filer")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        flags = dict(zip(names, free_ports(len(names)), strict=True))
        self.ports = list(flags.values())
        self.filer = f"127.0.0.1:{flags['filer.port']}.{flags['filer.port.grpc']}"
        self.port = flags["s3.port"]
        flags |= {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "s3.port.iceberg": 0}
        flags |= {"master.telemetry": "false", "master.peers": "none"}
        flags |= {"dir": data or self.folder, "master.dir": self.folder}
        flags |= {"volume.max": 100, "volume.minFreeSpace": 0, "master.volumeSizeLimitMB": 1024}
        flags |= {"s3.config": self.folder / "s3.json"}
        flags |= {f"{part}.localSocket": self.folder / part for part in ("s3", "filer")}
        self.command = [*enter, PROGRAMS["weed"], "server", "-s3"]
        self.command += [f"-{name}={value}" for name, value in flags.items()]
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = boto3.client(
            "s3",
            endpoint_url=self.url,
            region_name="us-east-1",
            aws_access_key_id=self.KEY,
            aws_secret_access_key=self.SECRET,
            config=Config(retries={"total_max_attempts": 1}, proxies={}),
        )

    def ping(self) -> None:
        with suppress(ClientError):
            self.client.create_bucket(Bucket="ping")
        self.client.put_object(Bucket="ping", Key="ping", Body=bytes(4096))

    def stop(self) -> None:
        super().stop()
        for port in self.ports:
            for left in Path("/tmp").glob(f"seaweedfs-*-grpc-{port}.sock"):
                left.unlink()

    def keys(self, bucket: str) -> list[str]:
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket)
        return [item["Key"] for page in pages for item in page.get("Contents", ())]


class Gateway(Daemon):
    """A second S3 door to a Seaweed, which a test can shut and open again in a moment."""

    def __init__(self, store: Seaweed) -> None:
        super().__init__()
        self.port, grpc_port = free_ports(2)
        flags = {"ip.bind": "127.0.0.1", "port": self.port, "port.grpc": grpc_port}
        flags |= {"port.iceberg": 0, "localSocket": self.folder / "socket"}
        flags |= {"filer": store.filer, "config": store.folder / "s3.json"}
        self.command = [PROGRAMS["weed"], "s3", *(f"-{name}={to}" for name, to in flags.items())]
        self.url = f"http://127.0.0.1:{self.port}"


class Backing(ExitStack):
    def __enter__(self) -> "Backing":
        with ExitStack() as started:
            self.postgres = started.enter_context(Postgres())
            self.redis = started.enter_context(Redis())
            self.s3 = started.enter_context(Seaweed())
            self.push(started.pop_all())
        return self

    def fresh_settings(self, s3: Seaweed | None = None) -> dict[str, str]:
        """The AISAFE_* variables of a new, empty site. Use one site at a time."""
        with redis.Redis.from_url(self.redis.url) as client:
            client.flushall()
        return {
            "SECRET_KEY": uuid.uuid4().hex * 2,
            "DATABASE_URL": self.postgres.new_database(),
            "REDIS_URL": self.redis.url,
            "S3_URL": (s3 or self.s3).url,
            "S3_BUCKET": f"aisafe-{uuid.uuid4().hex}",
            "S3_ACCESS_KEY": Seaweed.KEY,
            "S3_SECRET_KEY": Seaweed.SECRET,
        }
