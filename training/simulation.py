"""Seeded faults in made-up systems: one source among the others in the fit, and in no figure.

The recordings have few crashes, floods, leaks, sick hosts, hogged disks, changes of load or pairs
of faults, and each measures its system in one way. These cases say what such things look like: a
service takes its own time plus its callees', and fails if they do.
"""
import csv
import json
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

START, STEP, EPOCHS = 1_700_000_000, 30, 100
CASES = 600
USUAL = {
    "cpu_percent": (5, 50),
    "memory_percent": (20, 60),
    "disk_busy_percent": (1, 25),
    "network_bytes_per_second": (2e4, 4e5),
}


@dataclass
class State:
    """One service in one period."""

    own_seconds: float
    use: dict[str, float]
    error_share: float = 0
    demand: float = 1
    link_seconds: float = 0
    is_down: bool = False


@dataclass
class Service:
    name: str
    host: str
    before: State
    during: State
    callees: list["Service"] = field(default_factory=list)
    is_known: bool = True  # whether the call graph has it
    throws: bool = False
    skips: bool = False  # a step that it always logged
    leaks: bool = False
    changed_from: int | None = None  # an epoch, if it is not the incident's first

    def state(self, during: bool) -> State:
        return self.during if during else self.before

    def seconds(self, during: bool) -> float:
        return self.state(during).own_seconds + sum(
            self.call_seconds(callee, during) for callee in self.callees
        )

    def call_seconds(self, callee: "Service", during: bool) -> float:
        return (
            callee.seconds(during)
            + self.state(during).link_seconds
            + callee.state(during).link_seconds
        )

    def errors(self, during: bool) -> float:
        own = 1 if self.state(during).is_down else self.state(during).error_share
        return min(1, own + sum(0.7 * callee.errors(during) for callee in self.callees))

    def reaches(self, other: "Service") -> bool:
        return other is self or any(callee.reaches(other) for callee in self.callees)


class System:
    def __init__(self, noise: random.Random) -> None:
        self.noise = noise
        self.services = [self.service(f"s{n}") for n in range(noise.choice((2, 3, 4, 6, 9, 14)))]
        for n, service in enumerate(self.services[1:], 1):
            for caller in noise.sample(self.services[:n], min(n, noise.choice((1, 1, 2)))):
                caller.callees.append(service)
        self.front = self.services[0]
        self.idle = self.service("batch")
        self.idle.host = ""
        self.hosts = {service.host: [noise.uniform(15, 40)] * 2 for service in self.services}
        self.shows_hosts = len(self.services) > 4 and noise.random() < 0.2
        self.shows_latency = noise.random() < 0.7
        self.shows_logs = noise.random() < 0.2
        self.costly_share = 0.1  # of the requests, in the incident
        self.changes: list[tuple[float, Service]] = []  # epochs before the incident, and where

    def service(self, name: str) -> Service:
        use = {metric: self.noise.uniform(*limits) for metric, limits in USUAL.items()}
        seconds = self.spread(0.003, 0.05)
        return Service(
            name, f"h{self.noise.randrange(2)}", State(seconds, use), State(seconds, dict(use))
        )

    def spread(self, least: float, most: float) -> float:
        return float(least * (most / least) ** self.noise.random())

    def slow(self, service: Service) -> None:
        service.during.own_seconds += self.front.seconds(False) * self.spread(1, 15)

    def hog(self, service: Service) -> None:
        use = service.during.use
        metric = self.noise.choice(list(USUAL))
        if metric.endswith("percent"):
            use[metric] = self.noise.uniform(80, 100)
            service.leaks = metric == "memory_percent" and self.noise.random() < 0.4
        else:
            use[metric] += self.spread(2e6, 1e8)
            use["cpu_percent"] += self.noise.uniform(0, 25)
        self.slow(service)

    def slow_code(self, service: Service) -> None:
        self.shows_latency = True
        self.slow(service)
        self.deploy(service, 0.4)

    def failing_code(self, service: Service) -> None:
        service.during.error_share = self.spread(0.1, 0.9)
        service.throws = self.noise.random() < 0.7
        self.deploy(service, 0.4)

    def quiet_bug(self, service: Service) -> None:
        """One that only the logs show."""
        self.shows_logs = True
        service.throws = self.noise.random() < 0.6
        service.skips = not service.throws

    def crash(self, service: Service) -> None:
        service.during.is_down = service is not self.front
        service.during.error_share = 1

    def slow_link(self, service: Service) -> None:
        self.shows_latency = True
        service.during.link_seconds = self.front.seconds(False) * self.spread(1, 10)

    def flood(self, service: Service) -> None:
        if not service.callees:
            return self.hog(service)
        callee = self.noise.choice(service.callees)
        self.load(callee, self.spread(4, 30))
        self.slow(callee)

    def load(self, service: Service, factor: float) -> None:
        service.during.demand = factor
        for metric in ("cpu_percent", "disk_busy_percent", "network_bytes_per_second"):
            service.during.use[metric] *= factor ** self.noise.uniform(0.7, 1.1)

    def deploy(self, service: Service, chance: float) -> None:
        if self.noise.random() < chance:
            self.changes.append((self.spread(0.5, 12), service))

    def inject(self) -> tuple[str, str]:
        """Returns the components to blame and the label."""
        faults: list[Callable[[Service], None]] = [
            self.hog,
            self.hog,
            self.hog,
            self.hog,
            self.slow_code,
            self.slow_code,
            self.failing_code,
            self.crash,
            self.slow_link,
            self.flood,
            self.quiet_bug,
        ]
        first, second = self.noise.sample(self.services, 2)
        (kind,) = self.noise.choices(
            ("healthy", "fault", "pair", "workload", "host", "unmeasured"), (15, 42, 14, 12, 7, 10)
        )
        if kind == "workload" and self.noise.random() < 0.3:
            self.costly_share = self.noise.uniform(0.4, 0.8)
            for metric in self.noise.sample(list(USUAL), 2):
                first.during.use[metric] *= self.noise.uniform(1.2, 2.5)
            first.during.own_seconds *= self.spread(1, 10)
        elif kind == "workload":
            factor = self.noise.choice((self.spread(1.8, 10),) * 2 + (self.spread(0.05, 0.5),))
            for service in self.services:
                self.load(service, factor)
                service.during.own_seconds *= max(1, factor ** self.noise.uniform(0, 2))
            if 1 < factor < 3 and self.noise.random() < 0.5:
                first.during.use["disk_busy_percent"] = 100
                first.before.use["disk_busy_percent"] /= 4
                return first.name, "fault"
        elif (
            kind == "host"
            and len(tenants := [s for s in self.services if s.host == first.host]) > 2
        ):
            self.shows_hosts = self.shows_latency = True
            self.hosts[first.host][1] = self.noise.uniform(90, 100)
            for service in tenants:
                service.during.own_seconds *= self.spread(4, 10)
            if self.noise.random() < 0.4:
                self.idle.host, self.idle.during.use["cpu_percent"] = first.host, 100
                return self.idle.name, kind
            return first.host, kind
        elif kind == "unmeasured":
            self.shows_latency = False
            self.slow(first)
            if self.noise.random() < 0.3:  # nothing but the front is known
                self.front.during.own_seconds, self.front.before.own_seconds = map(
                    self.front.seconds, (True, False)
                )
                self.services, self.front.callees = [self.front], []
        elif kind == "pair":
            for service in first, second:
                self.noise.choice(faults[:7])(service)
            return f"{first.name} + {second.name}", kind
        elif kind != "healthy":
            self.noise.choice(faults)(first)
            if self.shows_hosts and first.during.use["cpu_percent"] > 75:
                self.hosts[first.host][1] += 50
            return first.name, "fault"
        return "", kind

    def distract(self, label: str) -> None:
        """Adds what does no harm."""
        noise = self.noise
        for service in self.services:
            waits = service.seconds(True) > 2 * service.seconds(False)
            if waits and noise.random() < 0.15:
                service.during.use["cpu_percent"] += noise.uniform(3, 20)
            if noise.random() < 0.05:
                service.during.use[noise.choice(list(USUAL))] *= noise.uniform(1.2, 1.7)
            self.deploy(service, 0.05)
            service.is_known = (
                bool(service.callees) or noise.random() < 0.9 or service.during.demand > 1
            )
        if noise.random() < 0.3 and label != "host":
            self.idle.during.use["cpu_percent"] = noise.uniform(60, 100)
            self.idle.during.error_share = noise.choice((0, 1))
            if label == "healthy" or noise.random() < 0.6:
                self.idle.changed_from = noise.randrange(20, 45)


def columns_of(system: System, first: int) -> dict[str, list[float | str]]:
    noise = system.noise
    jitter = noise.uniform(0.02, 0.1)
    columns: dict[str, list[float | str]] = {}

    def add(
        name: str, service: Service | None, level: Callable[[bool], float], most: float = 1e12
    ) -> None:
        start = service.changed_from if service and service.changed_from else first
        before, during = level(False), level(True)
        is_down = service is not None and service.during.is_down
        columns[name] = [
            ""
            if is_down and n >= start
            else float(
                f"{min(most, (during if n >= start else before) * noise.gauss(1, jitter)):.4g}"
            )
            for n in range(EPOCHS)
        ]

    hidden = [metric for metric in USUAL if noise.random() < 0.3]
    shows_calls = system.shows_latency and noise.random() < 0.4
    for service in (*system.services, system.idle):
        place = f',pod="{service.name}-0",node="{service.host}"' * bool(
            system.shows_hosts and service.host
        )
        labels = f'service="{service.name}"{place}'
        for metric, usual in service.before.use.items():
            if (
                metric not in hidden
                or service.during.use[metric] > 1.75 * usual
                or service.during.use[metric] > 79
            ):
                name = f"{metric}{{{labels}}}"
                add(
                    name,
                    service,
                    lambda during: service.state(during).use[metric],
                    100 if metric.endswith("percent") else 1e12,
                )
                if service.leaks and metric == "memory_percent":
                    columns[name] = [
                        min(99.5, usual + (99 - usual) * n / first) for n in range(EPOCHS)
                    ]
        add(
            f"requests_per_second{{{labels}}}",
            service,
            lambda during: 100 * service.state(during).demand,
        )
        add(f"error_ratio{{{labels}}}", service, lambda during: 0.001 + service.errors(during), 1)
        if system.shows_latency or service is system.front:
            add(f"latency_seconds{{{labels}}}", service, service.seconds)
        for callee in [callee for callee in service.callees if callee.is_known] * (
            shows_calls or any(s.during.link_seconds for s in system.services)
        ):
            add(
                f'client_latency_seconds{{{labels},callee="{callee.name}"}}',
                service,
                lambda during: service.call_seconds(callee, during),
            )
    add(
        'page_requests_per_second{service="s0",route="/search"}',
        None,
        lambda during: 100
        * system.front.state(during).demand
        * (system.costly_share if during else 0.1),
    )
    add(
        'page_requests_per_second{service="s0",route="/"}',
        None,
        lambda during: 100
        * system.front.state(during).demand
        * (1 - system.costly_share if during else 0.9),
    )
    for host, levels in system.hosts.items() if system.shows_hosts else ():
        add(f'node_cpu_percent{{node="{host}"}}', None, lambda during: levels[during], 100)
    return columns


def log_of(system: System, first: int) -> list[str]:
    noise, lines = system.noise, []
    for epoch in range(first - 40, EPOCHS):
        during = epoch >= first
        for service in system.services:
            state = service.state(during)
            messages = [("info", "order accepted")] * round(
                noise.uniform(2, 4) * min(state.demand, 3)
            )
            messages += [("info", "stock reserved")] * (
                0 if during and service.skips else len(messages)
            )
            messages += (
                [("error", "connection reset by peer")]
                * (noise.random() < 0.03)
                * noise.randrange(9)
            )
            if during and service.throws:
                messages += [("error", "cannot read property of undefined")] * noise.randrange(4)
            if during and any(callee.errors(True) > 0.05 for callee in service.callees):
                messages += [("error", "upstream call failed")] * noise.randrange(4)
            lines += [
                json.dumps(
                    {
                        "time": START + epoch * STEP + noise.randrange(STEP),
                        "level": level,
                        "service": service.name,
                        "msg": text,
                    }
                )
                for level, text in messages
                if not state.is_down
            ]
    return sorted(lines)


def table_write(path: Path, rows: Iterable[Sequence[object]]) -> str:
    with open(path, "w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path.name


def case_write(folder: Path, number: int) -> list[object]:
    noise = random.Random(number)
    system = System(noise)
    origins, label = system.inject()
    system.distract(label)
    first = EPOCHS - noise.choice((6, 10, 20))
    columns = columns_of(system, first)
    files = [
        table_write(
            folder / f"{number}.csv",
            [
                ["time", *columns],
                *(
                    [START + n * STEP, *(values[n] for values in columns.values())]
                    for n in range(EPOCHS)
                ),
            ],
        )
    ]
    if system.shows_logs:
        files.append(f"{number}.log")
        (folder / files[-1]).write_text("\n".join(log_of(system, first)))
    if system.changes:
        files.append(
            table_write(
                folder / f"{number}.changes.csv",
                [
                    ["time", "component", "kind", "text"],
                    *(
                        [round(START + (first - lead) * STEP), service.name, "deploy", "v2"]
                        for lead, service in system.changes
                    ),
                ],
            )
        )
    calls: list[list[object]] = [
        [caller.name, callee.name]
        for caller in system.services
        for callee in caller.callees
        if callee.is_known
    ]
    has_graph = bool(calls) and (
        noise.random() < 0.8 or any(s.during.demand > 1 for s in system.services)
    )
    topology = (
        table_write(folder / f"{number}.calls.csv", [["caller", "callee"], *calls]) * has_graph
    )
    front = system.front
    slo = (
        f'error_ratio{{service="{front.name}"}} < 0.02'
        if front.errors(True) > 0.03
        else f'latency_seconds{{service="{front.name}"}} < {1.6 * front.seconds(False):.4f}'
    )
    baseline = f"{START}..{START + 18 * STEP}" * bool(system.idle.changed_from and number % 2)
    return [
        number,
        " ".join(files),
        baseline,
        f"{START + first * STEP}..{START + EPOCHS * STEP}",
        slo * (noise.random() < 0.8),
        origins,
        label,
        topology,
    ]


def set_write(folder: Path) -> None:
    """Writes the cases as a set of a corpus."""
    folder.mkdir()
    table_write(
        folder / "cases.csv",
        [
            ["case", "files", "baseline", "incident", "slo", "component", "label", "topology"],
            *(case_write(folder, number) for number in range(CASES)),
        ],
    )
