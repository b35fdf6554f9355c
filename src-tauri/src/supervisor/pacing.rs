//! Keeps the supervisor cheap while it waits, and prompt while a pass runs.

use std::time::{Duration, Instant};

/// Work is repeated after this many times its own cost: 0.025% of a core.
const REST_FACTOR: u32 = 4000;
const LONGEST_REST: Duration = Duration::from_secs(900);

/// Measures this thread's CPU time, as the clock also runs while the system holds a waiting app back.
pub struct Effort(Duration);

impl Effort {
    pub fn begin() -> Self {
        Self(thread_time())
    }

    /// When the work since [`Self::begin`] may be done again.
    pub fn rested(self) -> Instant {
        Instant::now() + ((thread_time() - self.0) * REST_FACTOR).min(LONGEST_REST)
    }
}

fn thread_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &raw mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Until the result is dropped, App Nap does not delay the timers by which a pass yields.
#[cfg(target_os = "macos")]
pub fn stay_prompt() -> impl Sized {
    use objc2_foundation::{NSActivityOptions, NSProcessInfo, ns_string};

    let options = NSActivityOptions::UserInitiatedAllowingIdleSystemSleep;
    NSProcessInfo::processInfo().beginActivityWithOptions_reason(options, ns_string!("Watching a pass"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_spent_asleep_earns_no_rest() {
        let effort = Effort::begin();
        std::thread::sleep(LONGEST_REST / REST_FACTOR);
        assert!(effort.rested() < Instant::now() + LONGEST_REST / 2);
    }
}
