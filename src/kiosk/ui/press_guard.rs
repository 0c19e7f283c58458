//! The rule that no press counts on a control that has just appeared.
//!
//! The second half of a double tap lands on whatever the first half put under the finger. So a press
//! counts only if it *began* after its control had been on screen, in that place and with that
//! meaning, for [`SETTLE_S`].

use std::collections::HashMap;

use egui::{Context, Event, Id, Response};

/// Longer than the gap in a double tap, and shorter than it takes to read a button and reach for it.
const SETTLE_S: f64 = 0.5;

#[derive(Clone, Default)]
struct PressGuard {
    frame: u64,
    /// When the latest tap, click or key press began.
    press_began_s: f64,
    /// The controls of the last frame and of this one.
    controls: HashMap<Id, Appearance>,
}

#[derive(Clone)]
struct Appearance {
    /// None during its first frame, which on a slow device may take long to reach the screen.
    since_s: Option<f64>,
    last_frame: u64,
}

fn with_guard<T>(context: &Context, use_it: impl FnOnce(&mut PressGuard) -> T) -> T {
    context.data_mut(|data| use_it(data.get_temp_mut_or_default(Id::unique("press guard"))))
}

pub fn begin_frame(context: &Context) {
    let frame = context.cumulative_frame_nr();
    let now_s = context.input(|input| input.time);
    let has_press = context.input(|input| input.events.iter().any(begins_press));
    with_guard(context, |guard| {
        if has_press {
            guard.press_began_s = now_s;
        }
        // egui may lay one frame out twice.
        if frame != guard.frame {
            let last_frame = std::mem::replace(&mut guard.frame, frame);
            guard.controls.retain(|_, control| control.last_frame == last_frame);
            for control in guard.controls.values_mut() {
                control.since_s.get_or_insert(now_s);
            }
        }
    });
}

fn begins_press(event: &Event) -> bool {
    matches!(
        event,
        Event::PointerButton { pressed: true, .. }
            | Event::Key { pressed: true, repeat: false, .. }
            | Event::AccessKitActionRequest(_)
    )
}

/// Notes that a control is on screen, and returns the time from which presses on it count. It must be
/// called in every frame that shows the control.
pub fn settles_at_s(context: &Context, control: Id) -> f64 {
    let since_s = with_guard(context, |guard| {
        let first = Appearance { since_s: None, last_frame: guard.frame };
        let appearance = guard.controls.entry(control).or_insert(first);
        appearance.last_frame = guard.frame;
        appearance.since_s
    });
    if since_s.is_none() {
        crate::kiosk::paint::request_frame(context);
    }
    since_s.map_or(f64::INFINITY, |since_s| since_s + SETTLE_S)
}

/// Whether the latest press began late enough to count on this widget.
pub fn accepts_press(widget: &Response, meaning: &str) -> bool {
    let corner = widget.rect.min.round();
    let control = Id::unique((meaning, corner.x as i32, corner.y as i32));
    let settles_at_s = settles_at_s(&widget.ctx, control);
    with_guard(&widget.ctx, |guard| guard.press_began_s >= settles_at_s)
}

/// Use it in place of [`Response::clicked`].
pub fn clicked(widget: &Response, meaning: &str) -> bool {
    accepts_press(widget, meaning) && widget.clicked()
}
