//! Reads the processor's load, the free memory and the battery.

use std::time::{Duration, Instant};

use helix_bg_engine::schedule::Probes;
use starship_battery::State;
use sysinfo::{
    MINIMUM_CPU_UPDATE_INTERVAL, MemoryRefreshKind, Pid, ProcessRefreshKind, ProcessesToUpdate, System,
};

/// The load is an average since the last reading, so after this long it says little about now.
const STALE: Duration = Duration::from_secs(10);
/// Asking the battery can take a laptop tens of milliseconds. While waiting, a late answer costs nothing.
const BATTERY_REST_WAITING: Duration = Duration::from_secs(60);
const BATTERY_REST_WORKING: Duration = Duration::from_secs(1);

pub struct Machine {
    /// `None` where the system cannot be asked.
    system: Option<System>,
    load: Option<(Instant, f32)>,
    battery: Option<(Instant, Option<f32>)>,
}

/// The running pass, whose own use of the machine is no reason for it to yield.
#[derive(Clone, Copy)]
pub struct OurLoad {
    pub process: Option<u32>,
    /// Its git commands, or an agent's, are too short-lived to measure, but keep about one core busy.
    pub runs_commands: bool,
    /// A judge's server, or Metal's compiler, is working for it, and cannot be told from other programs.
    pub has_help: bool,
}

impl Machine {
    pub fn new() -> Self {
        Self { system: System::new().ok(), load: None, battery: None }
    }

    pub async fn probe(&mut self, probes: &mut Probes, ours: Option<OurLoad>) {
        let on_battery = self.battery.is_some_and(|(_, charge)| charge.is_some());
        let rest = if ours.is_none() && on_battery { BATTERY_REST_WAITING } else { BATTERY_REST_WORKING };
        if self.battery.is_none_or(|(read, _)| read.elapsed() >= rest) {
            self.battery = Some((Instant::now(), battery_percent()));
        }
        probes.battery_percent = self.battery.and_then(|(_, charge)| charge);

        let Some(system) = &mut self.system else { return };
        if self.load.is_none_or(|(read, _)| read.elapsed() > STALE) {
            system.refresh_cpu_usage();
            tokio::time::sleep(MINIMUM_CPU_UPDATE_INTERVAL * 2).await;
        }
        let worker = ours.and_then(|ours| ours.process).map(Pid::from_u32);
        if self.load.is_none_or(|(read, _)| read.elapsed() >= MINIMUM_CPU_UPDATE_INTERVAL) {
            system.refresh_cpu_usage();
            if let Some(worker) = worker {
                let wanted = ProcessRefreshKind::nothing().with_cpu().with_memory();
                system.refresh_processes_specifics(ProcessesToUpdate::Some(&[worker]), true, wanted);
            }
            let measured =
                worker.and_then(|pid| system.process(pid)).map_or(0.0, |worker| worker.cpu_usage());
            let our_percent =
                if ours.is_some_and(|ours| ours.runs_commands) { measured.max(100.0) } else { measured };
            let cores = system.cpus().len().max(1) as f32;
            self.load =
                Some((Instant::now(), (system.global_cpu_usage() - our_percent / cores).clamp(0.0, 100.0)));
        }
        probes.others_cpu_percent =
            self.load.map(|(_, percent)| percent).filter(|percent| percent.is_finite());
        if ours.is_some_and(|ours| ours.has_help) {
            probes.others_cpu_percent = None;
        }

        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let our_bytes = worker.and_then(|pid| system.process(pid)).map_or(0, |worker| worker.memory());
        let free = system.available_memory();
        probes.free_memory_mb = (free > 0).then_some((free + our_bytes) >> 20);
    }
}

/// The charge, if the machine is drawing on a battery.
fn battery_percent() -> Option<f32> {
    let batteries = starship_battery::Manager::new().ok()?.batteries().ok()?;
    let draining =
        batteries.flatten().filter(|battery| matches!(battery.state(), State::Discharging | State::Empty));
    draining.map(|battery| battery.state_of_charge().value * 100.0).reduce(f32::max)
}
