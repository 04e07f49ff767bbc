// Runs the same workloads on @colyseus/schema, which only encodes: it has no sockets, and no acknowledgements or loss.
// `./dev bench --peer` installs the package and passes its folder as the first argument.

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const Workloads = {
    crowd: { clients: 100, units: 1000, side: 200, spacing: 4, hits: 10 },
    royale: { clients: 100, units: 50000, side: 4000, spacing: 20, hits: 50, follows: true },
    idle: { clients: 100, units: 10000, side: 200 },
    churn: { clients: 32, units: 2000, side: 200, spacing: 10, replaced: 20 },
    join: { clients: 1, units: 10000, side: 200, measuresJoin: true },
};
const Ticks = 300;
const Turn = 2 * Math.PI;
const CullDistance = 150;

const [folder, ...words] = process.argv.slice(2);
const { schema, t, Decoder, Encoder, StateView } = createRequire(resolve(folder, "index.js"))("@colyseus/schema");

let seed = 1n;
function fraction() {
    const wrap = (value) => BigInt.asUintN(64, value);
    let mixed = (seed = wrap(seed + 0x9e3779b97f4a7c15n));
    mixed = wrap((mixed ^ (mixed >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = wrap((mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return Number((mixed ^ (mixed >> 31n)) >> 11n) / 2 ** 53;
}

function makeWalker(side, index) {
    const [x, y] = [(fraction() - 0.5) * side, (fraction() - 0.5) * side];
    return { index, x, y, heading: fraction() * Turn, speed: 1 + 5 * fraction(), health: 100, stance: 0 };
}

function walk(walker, side) {
    walker.heading += 0.2 * (fraction() - 0.5);
    const x = walker.x + (Math.cos(walker.heading) * walker.speed) / 30;
    const y = walker.y + (Math.sin(walker.heading) * walker.speed) / 30;
    Object.assign(
        walker,
        Math.max(Math.abs(x), Math.abs(y)) > side / 2 ? { heading: walker.heading + Turn / 2 } : { x, y },
    );
}

// Centimetres and 1024ths of a turn.
function poseOf({ x, y, heading }) {
    const z = 5 * Math.sin(x / 50) * Math.cos(y / 50);
    const yaw = Math.round((heading / Turn) * 1024) & 1023;
    return { x: Math.round(x * 100), y: Math.round(y * 100), z: Math.round(z * 100), yaw };
}

const valuesOf = (walker) => ({
    ...poseOf(walker),
    health: walker.health,
    stance: walker.stance,
    name: `unit-${walker.index}`,
});
const isNear = (from, to) => (from.x - to.x) ** 2 + (from.y - to.y) ** 2 <= CullDistance ** 2;

// The package leaves relevancy to the game, so this is a plain grid.
class Grid {
    squares = new Map();
    keyOf = (x, y) => Math.floor(x / CullDistance) * 1000 + Math.floor(y / CullDistance);

    file(walker) {
        const key = this.keyOf(walker.x, walker.y);
        if (key === walker.key) return;
        this.squares.get(walker.key)?.delete(walker);
        this.squares.set(key, (this.squares.get(key) ?? new Set()).add(walker));
        walker.key = key;
    }

    follow({ eye, view, seen }) {
        for (const each of seen) if (!isNear(eye, each) && seen.delete(each)) view.remove(each.unit);
        for (const step of [-1001, -1000, -999, -1, 0, 1, 999, 1000, 1001]) {
            for (const each of this.squares.get(eye.key + step) ?? []) {
                if (isNear(eye, each) && !seen.has(each) && seen.add(each)) view.add(each.unit);
            }
        }
    }
}

function timed(work) {
    const start = process.cpuUsage();
    work();
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1000;
}

function run({ clients, units, side, spacing, hits = 0, replaced = 0, follows, measuresJoin }) {
    const Unit = schema(
        {
            x: t.number(),
            y: t.number(),
            z: t.int16(),
            yaw: t.uint16(),
            health: t.uint8(),
            stance: t.uint8(),
            name: t.string(),
        },
        "Unit",
    );
    const State = schema({ units: follows ? t.map(Unit).view() : t.map(Unit) }, "State");
    Encoder.BUFFER_SIZE = 4 << 20;
    const state = new State();
    const encoder = new Encoder(state);
    const spawn = (walker) =>
        state.units.set(String(walker.index), (walker.unit = new Unit().assign(valuesOf(walker))));
    const walkers = Array.from({ length: units }, (_, index) => makeWalker(side, index));
    walkers.forEach(spawn);
    const grid = new Grid();
    if (follows) walkers.forEach((each) => grid.file(each));
    const viewers = Array.from({ length: follows ? clients : 0 }, (_, k) => ({
        eye: walkers[k * spacing],
        view: new StateView(),
        seen: new Set(),
    }));

    // Only the first client decodes, so that the others' memory is not counted.
    const copy = new State();
    const decoder = new Decoder(copy);
    let bytes = 0;
    let first;
    const encode = () => {
        viewers.forEach((each) => grid.follow(each));
        const at = { offset: 0 };
        const shared = encoder.encode(at);
        const sharedOffset = at.offset;
        const sent = follows ? viewers.map(({ view }) => encoder.encodeView(view, sharedOffset, at)) : [shared];
        bytes += sent.reduce((sum, each) => sum + each.length, 0) / sent.length;
        first = sent[0];
        encoder.discardChanges();
    };
    encode();
    const times = [];
    if (measuresJoin) times.push(timed(() => (first = encoder.encodeAll())));
    bytes = measuresJoin ? first.length : 0;
    decoder.decode(first);

    for (let tick = 0; tick < (measuresJoin ? 0 : Ticks); ++tick) {
        const gone = Array.from({ length: replaced }, (_, count) => tick * replaced + count);
        for (const index of gone) walkers[index % units] = makeWalker(side, index + units);
        const movers = spacing ? walkers.filter((_, slot) => slot % spacing === 0) : [];
        movers.forEach((each) => walk(each, side));
        const poses = movers.map(poseOf);
        const struck = Array.from({ length: hits }, () => {
            const walker = walkers[Math.floor(fraction() * units)];
            return Object.assign(walker, { health: Math.floor(fraction() * 101), stance: Math.floor(fraction() * 8) });
        });
        times.push(
            timed(() => {
                for (const index of gone) {
                    state.units.delete(String(index));
                    spawn(walkers[index % units]);
                }
                movers.forEach((each, at) => {
                    const { unit } = each;
                    ({ x: unit.x, y: unit.y, z: unit.z, yaw: unit.yaw } = poses[at]);
                    if (follows) grid.file(each);
                });
                for (const { unit, health, stance } of struck) Object.assign(unit, { health, stance });
                encode();
            }),
        );
        decoder.decode(first);
    }

    const expected = follows ? walkers.filter((each) => isNear(walkers[0], each)) : walkers;
    const holds = (walker) =>
        Object.entries(valuesOf(walker)).every(([key, value]) => copy.units.get(String(walker.index))?.[key] === value);
    if (copy.units.size !== expected.length || !expected.every(holds)) throw new Error("the client's view differs");
    times.sort((left, right) => left - right);
    return {
        cpu_ms: times.reduce((sum, each) => sum + each) / times.length,
        cpu_p99_ms: times[Math.floor((times.length * 99 - 1) / 100)],
        bytes: bytes / times.length,
        peak_mb: process.resourceUsage().maxRSS / 1024,
    };
}

const flags = words.filter((word) => word.startsWith("--"));
const named = words.filter((word) => !word.startsWith("--"));
const chosen = (named.length ? named : Object.keys(Workloads)).filter((name) => name in Workloads);
if (chosen.length !== 1) {
    // Each has a process of its own, so that its peak memory is its own.
    for (const name of chosen)
        execFileSync(process.execPath, [process.argv[1], folder, name, ...flags], { stdio: "inherit" });
} else {
    const [workload] = chosen;
    const cost = Object.fromEntries(
        Object.entries(run(Workloads[workload])).map(([key, value]) => [key, +value.toFixed(3)]),
    );
    console.log(
        flags.includes("--json")
            ? JSON.stringify({ peer: "@colyseus/schema", workload, ...cost, verified: true })
            : `${workload.padEnd(8)}@colyseus/schema, encoding only: ${cost.cpu_ms} ms; ${cost.bytes} bytes; ${cost.peak_mb} MB`,
    );
}
