//! Whether the user is at the machine. Where the system cannot say, they are taken to be.

use std::time::Duration;

const AWAY_AFTER: Duration = Duration::from_secs(120);

#[cfg(target_os = "macos")]
pub async fn user_is_present() -> bool {
    #[link(name = "CoreGraphics", kind = "framework")]
    unsafe extern "C" {
        safe fn CGEventSourceSecondsSinceLastEventType(state: i32, event: u32) -> f64;
    }
    const HID_SYSTEM_STATE: i32 = 1;
    const ANY_INPUT_EVENT: u32 = u32::MAX;
    CGEventSourceSecondsSinceLastEventType(HID_SYSTEM_STATE, ANY_INPUT_EVENT) < AWAY_AFTER.as_secs_f64()
}

#[cfg(target_os = "linux")]
pub async fn user_is_present() -> bool {
    let away = async {
        let bus = zbus::Connection::session().await.ok()?;
        let ask = async |name: &'static str, path: &'static str, method: &'static str| {
            bus.call_method(Some(name), path, Some(name), method, &()).await.ok()
        };
        if let Some(idle) =
            ask("org.gnome.Mutter.IdleMonitor", "/org/gnome/Mutter/IdleMonitor/Core", "GetIdletime").await
        {
            return Some(Duration::from_millis(idle.body().deserialize().ok()?) > AWAY_AFTER);
        }
        ask("org.freedesktop.ScreenSaver", "/org/freedesktop/ScreenSaver", "GetActive")
            .await?
            .body()
            .deserialize()
            .ok()
    };
    !matches!(tokio::time::timeout(Duration::from_secs(2), away).await, Ok(Some(true)))
}
