//! Decides whether a pass may run now, from the clock and the probes alone.

use helix_bg_core::config::Schedule;
use helix_bg_core::phrase::count;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

/// What is known of the machine. A probe that is missing is `None`, and holds nothing back.
#[derive(Clone, Debug, Default)]
pub struct Probes {
    pub has_sources: bool,
    /// The notes, a repository's head, the models or the configuration differ from the last pass's.
    pub changed: bool,
    /// Each sign of the agent at work.
    pub activity: Vec<Timestamp>,
    /// The share of all cores that other programs use.
    pub others_cpu_percent: Option<f32>,
    pub free_memory_mb: Option<u64>,
    /// The charge, if the machine is running on its battery.
    pub battery_percent: Option<f32>,
    pub pause: Option<Paused>,
    /// The last pass failed or yielded too recently to try again.
    pub backing_off: bool,
    /// The user chose "Scan now".
    pub forced: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Paused {
    Until(Timestamp),
    UntilResumed,
}

/// Why no pass runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wait {
    Paused(Paused),
    NoSources,
    NothingChanged,
    AgentActive { minutes_left: usize },
    Battery,
    LowCharge { needed: u8 },
    Memory,
    Cpu,
    BackingOff,
}

/// Clocks of two programs may differ by this much. A sign of activity from further ahead predates a change of clock.
const CLOCK_SLACK: SignedDuration = SignedDuration::from_secs(60);

/// `Ok` starts a pass, or lets a running one go on.
pub fn decide(schedule: &Schedule, probes: &Probes, now: Timestamp) -> Result<(), Wait> {
    let quiet_for =
        probes.activity.iter().map(|&time| now.duration_since(time)).filter(|&ago| ago > -CLOCK_SLACK).min();
    let minutes_left =
        quiet_for.map_or(0.0, |ago| schedule.quiet_minutes - ago.as_secs_f64().max(0.0) / 60.0);
    let paused = probes.pause.filter(|&pause| !matches!(pause, Paused::Until(end) if end <= now));
    let needed = schedule.min_battery_percent;
    let wait = match paused {
        _ if probes.forced => return Ok(()),
        Some(pause) => Wait::Paused(pause),
        None if !probes.has_sources => Wait::NoSources,
        None if !probes.changed => Wait::NothingChanged,
        None if minutes_left > 0.0 => Wait::AgentActive { minutes_left: minutes_left.ceil() as usize },
        None if probes.battery_percent.is_some() && !schedule.on_battery => Wait::Battery,
        None if probes.battery_percent.is_some_and(|charge| charge < needed.into()) => {
            Wait::LowCharge { needed }
        }
        None if probes.free_memory_mb.is_some_and(|free| free < schedule.min_free_memory_mb.into()) => {
            Wait::Memory
        }
        None if probes.others_cpu_percent.is_some_and(|used| used > schedule.max_cpu_percent.into()) => {
            Wait::Cpu
        }
        None if probes.backing_off => Wait::BackingOff,
        None => return Ok(()),
    };
    Err(wait)
}

impl std::fmt::Display for Wait {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Paused(Paused::UntilResumed) => write!(f, "Paused until you resume"),
            Self::Paused(Paused::Until(end)) => {
                write!(f, "Paused until {}", end.to_zoned(jiff::tz::TimeZone::system()).strftime("%a %H:%M"))
            }
            Self::NoSources => write!(f, "Waiting for notes: none were found"),
            Self::NothingChanged => write!(f, "Up to date: waiting for notes or code to change"),
            Self::AgentActive { minutes_left } => {
                write!(f, "Waiting for the agent to stay quiet for {}", count(minutes_left, "more minute"))
            }
            Self::Battery => write!(f, "Waiting for mains power"),
            Self::LowCharge { needed } => write!(f, "Waiting for mains power, or a charge of {needed}%"),
            Self::Memory => write!(f, "Waiting for free memory"),
            Self::Cpu => write!(f, "Waiting for other programs to leave the CPU free"),
            Self::BackingOff => write!(f, "Waiting a moment before trying again"),
        }
    }
}

#[cfg(test)]
mod tests {
    use helix_bg_fixture::time;

    use super::*;

    /// The verdict at noon on an idle machine with new notes, after `change`.
    fn verdict(change: impl FnOnce(&mut Probes, &mut Schedule)) -> Result<(), Wait> {
        let mut probes = Probes {
            has_sources: true,
            changed: true,
            activity: vec![time("2026-03-01T11:54")],
            others_cpu_percent: Some(10.0),
            free_memory_mb: Some(8000),
            ..Probes::default()
        };
        let mut schedule = Schedule::default();
        change(&mut probes, &mut schedule);
        decide(&schedule, &probes, time("2026-03-01T12:00"))
    }

    #[test]
    fn each_condition_holds_a_pass_back() {
        assert_eq!(verdict(|_, _| {}), Ok(()));
        assert_eq!(verdict(|p, _| p.has_sources = false), Err(Wait::NoSources));
        assert_eq!(verdict(|p, _| p.changed = false), Err(Wait::NothingChanged));
        assert_eq!(
            verdict(|p, _| p.activity.push(time("2026-03-01T11:58"))),
            Err(Wait::AgentActive { minutes_left: 3 })
        );
        assert_eq!(verdict(|_, s| s.quiet_minutes = 10.0), Err(Wait::AgentActive { minutes_left: 4 }));
        assert_eq!(verdict(|p, _| p.others_cpu_percent = Some(70.0)), Err(Wait::Cpu));
        assert_eq!(verdict(|p, _| p.free_memory_mb = Some(300)), Err(Wait::Memory));
        assert_eq!(verdict(|p, _| p.backing_off = true), Err(Wait::BackingOff));
    }

    #[test]
    fn battery_needs_leave_and_charge() {
        let on_battery =
            |charge, allowed| verdict(|p, s| (p.battery_percent, s.on_battery) = (Some(charge), allowed));
        assert_eq!(on_battery(99.0, false), Err(Wait::Battery));
        assert_eq!(on_battery(30.0, true), Err(Wait::LowCharge { needed: 60 }));
        assert_eq!(on_battery(80.0, true), Ok(()));
    }

    #[test]
    fn a_pause_ends_by_the_clock_even_across_sleep() {
        let until = |end| verdict(|p, _| p.pause = Some(Paused::Until(time(end))));
        assert!(matches!(until("2026-03-01T12:30"), Err(Wait::Paused(_))));
        assert_eq!(until("2026-02-27T09:00"), Ok(()));
    }

    #[test]
    fn a_clock_set_back_blocks_nothing_and_hides_no_new_activity() {
        assert_eq!(verdict(|p, _| p.activity.push(time("2026-03-02T12:00"))), Ok(()));
        let both = [time("2026-03-02T12:00"), time("2026-03-01T12:00:20")];
        assert_eq!(verdict(|p, _| p.activity.extend(both)), Err(Wait::AgentActive { minutes_left: 5 }));
    }

    #[test]
    fn missing_probes_hold_nothing_back() {
        assert_eq!(
            verdict(|p, _| *p = Probes { has_sources: true, changed: true, ..Probes::default() }),
            Ok(())
        );
    }

    #[test]
    fn scan_now_ignores_everything() {
        let worst = Probes {
            pause: Some(Paused::UntilResumed),
            battery_percent: Some(3.0),
            forced: true,
            ..Probes::default()
        };
        assert_eq!(verdict(|p, _| *p = worst), Ok(()));
    }
}
