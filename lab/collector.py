"""Samples the tiers once a second. Usage: python3 -m lab.collector METRICS.csv ACCESSES.csv"""
import contextlib
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from lab.bookstore import SQL_CLIENT
from lab.machines import DB, TIERS, Machine
from lab.csv_files import append_row, iso_time

SECTOR_BYTES = 512
STATUS_COUNTERS = {
    "Questions": "db_sql_queries_per_second",
    "Rows_read": "db_sql_rows_read_per_second",
    "Innodb_buffer_pool_read_requests": "db_pool_lookups_per_second",
    "Innodb_buffer_pool_reads": "db_pool_misses_per_second",
}


class Sample:
    def __init__(self) -> None:
        self.taken = time.monotonic()
        self.gauges: dict[str, float] = {}
        self.counters: dict[str, float] = {}  # reported as their growth per second
        self.means: dict[str, tuple[float, float]] = {}  # a running sum, and a running count

    def since(self, before: "Sample") -> dict[str, float | None]:
        row: dict[str, float | None] = dict(self.gauges)
        for name, total in self.counters.items():
            row[name] = (total - before.counters[name]) / (self.taken - before.taken)
        for name, (total, count) in self.means.items():
            old_total, old_count = before.means[name]
            row[name] = (total - old_total) / (count - old_count) if count > old_count else None
        return dict(sorted(row.items()))


class Tier:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.group = machine.group
        self.switches: dict[int, int] = {}  # by thread, also of those that have ended

    def read_disk(self, sample: Sample) -> None:
        (reads, _, read_sectors, read_ms, writes, _, write_sectors, write_ms, _, busy_ms, queue_ms,
         *_) = map(int, (self.machine.device / "stat").read_text().split())
        disk = f"{self.machine.name}_disk"
        sample.counters |= {
            f"{disk}_reads_per_second": reads,
            f"{disk}_writes_per_second": writes,
            f"{disk}_read_bytes_per_second": read_sectors * SECTOR_BYTES,
            f"{disk}_written_bytes_per_second": write_sectors * SECTOR_BYTES,
            f"{disk}_busy_percent": busy_ms / 10,
            f"{disk}_queue_length": queue_ms / 1000,
        }
        sample.means[f"{disk}_wait_seconds"] = ((read_ms + write_ms) / 1000, reads + writes)

    def network_table(self) -> str:
        """Any of its processes shows it, but one may end at any moment."""
        for process in self.group.processes():
            with contextlib.suppress(OSError):
                return Path(f"/proc/{process}/net/dev").read_text()
        raise ProcessLookupError(f"nothing runs on {self.machine.name}")

    def read_network(self, sample: Sample) -> None:
        fields = self.network_table().partition("eth0:")[2].split()
        for name, column in (("rx_bytes", 0), ("rx_packets", 1),
                             ("tx_bytes", 8), ("tx_packets", 9)):
            sample.counters[f"{self.machine.name}_net_{name}_per_second"] = int(fields[column])

    def read_scheduler(self, sample: Sample) -> None:
        """The tier's share of what vmstat shows."""
        states: Counter[str] = Counter()
        for thread in self.group.threads():
            task = Path(f"/proc/{thread}/task/{thread}")
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                states[(task / "stat").read_text().rpartition(") ")[2][0]] += 1
                self.switches[thread] = int((task / "schedstat").read_text().split()[2])
        system = f"{self.machine.name}_os"
        sample.gauges[f"{system}_runqueue"] = states["R"]
        sample.gauges[f"{system}_io_blocked"] = states["D"]
        sample.counters[f"{system}_csw_per_second"] = sum(self.switches.values())
        sample.counters[f"{system}_cpu_percent"] = 100 * self.group.cpu_seconds()


def read_vmstat(sample: Sample) -> None:
    """Of the kernel that the tiers share with each other and with the rest of the machine."""
    stat = {name: fields for name, *fields in map(str.split, Path("/proc/stat").open())}
    user, nice, system, idle, wait = map(int, stat["cpu"][:5])
    for name, ticks in (("user", user + nice), ("system", system), ("idle", idle)):
        sample.means[f"host_vmstat_cpu_{name}_percent"] = (
            100 * ticks, user + nice + system + idle + wait)
    sample.counters["host_vmstat_interrupts_per_second"] = int(stat["intr"][0])
    sample.counters["host_vmstat_csw_per_second"] = int(stat["ctxt"][0])
    sample.gauges["host_vmstat_runqueue"] = int(stat["procs_running"][0])


class Database:
    """One connection, through the socket, so that watching adds nothing to the network."""

    def __init__(self) -> None:
        self.client = subprocess.Popen([*SQL_CLIENT, "--unbuffered", "store"], text=True,
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def query(self, sql: str) -> list[list[str]]:
        assert self.client.stdin and self.client.stdout
        print(f"{sql}; SELECT 'end';", file=self.client.stdin, flush=True)
        rows: list[list[str]] = []
        for line in self.client.stdout:
            if line == "end\n":
                return rows
            rows.append(line.split())
        sys.exit("the database has gone")

    def read_status(self, sample: Sample) -> None:
        names = (*STATUS_COUNTERS, "Threads_running")
        status = {name: int(value) for name, value
                  in self.query(f"SHOW GLOBAL STATUS WHERE variable_name IN {names}")}
        sample.counters |= {series: status[name] for name, series in STATUS_COUNTERS.items()}
        sample.gauges["db_sql_threads_running"] = status["Threads_running"]
        (busy, selects), = self.query("SELECT busy_time, select_commands "
                                      "FROM information_schema.user_statistics WHERE user='store'")
        sample.means["db_sql_latency_seconds"] = (float(busy), int(selects))

    def take_accesses(self) -> str:
        requests = self.query("DELETE FROM touched ORDER BY at RETURNING at, pages")
        return "".join(f"{at},{DB.name},{page}\n" for at, *pages in requests for page in pages)


def collect(metrics: Path, accesses: Path) -> None:
    database = Database()
    tiers = [Tier(machine) for machine in TIERS]
    accesses.write_text("time,component,key\n")
    before = None
    while True:
        time.sleep(1 - time.time() % 1)
        second = round(time.time()) - 1
        sample = Sample()
        for tier in tiers:
            tier.read_disk(sample)
            tier.read_network(sample)
        read_vmstat(sample)
        for tier in tiers:  # slow, so after the others
            tier.read_scheduler(sample)
        database.read_status(sample)
        if before:
            append_row(metrics, {"time": iso_time(second), **sample.since(before)})
        with accesses.open("a") as file:
            file.write(database.take_accesses())
        before = sample


if __name__ == "__main__":
    collect(Path(sys.argv[1]), Path(sys.argv[2]))
