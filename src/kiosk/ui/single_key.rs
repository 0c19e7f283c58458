//! The whole booth by one key or USB button, which has two gestures: a press and a long press.

use egui::{Context, Event, Id, Key};

use super::command::UiCommand;
use super::press_guard;

const HOLD_S: f64 = 1.0;

/// What the two gestures do on one screen.
#[derive(Default)]
pub struct KeyBindings {
    pub press: Option<KeyBinding>,
    pub hold: Option<KeyBinding>,
}

pub struct KeyBinding {
    /// The key of the phrase that names it.
    pub phrase: &'static str,
    pub command: UiCommand,
}

#[derive(Clone, Copy, Debug, Hash)]
enum Gesture {
    Press,
    Hold,
}

#[derive(Default)]
pub struct SingleKey {
    /// Whether this visitor used it last and not the screen, and so should be told what it does.
    pub is_used: bool,
    /// When it went down, until that has had its effect.
    down_since_s: Option<f64>,
    /// From 0 to 1: how near the key is to a long press that will count.
    pub held: f32,
}

impl SingleKey {
    /// Returns the command of a gesture that has just been completed. Like any press, it counts only
    /// if it began after its binding had settled.
    pub fn command(&mut self, context: &Context, bindings: KeyBindings) -> Option<UiCommand> {
        let settled = |gesture: Gesture, binding: Option<KeyBinding>| {
            let KeyBinding { phrase, command } = binding?;
            Some((press_guard::settles_at_s(context, Id::unique((gesture, phrase))), command))
        };
        let press = settled(Gesture::Press, bindings.press);
        let hold = settled(Gesture::Hold, bindings.hold);
        let gesture = self.read_gesture(context);
        let counting = self.down_since_s.filter(|since_s| {
            hold.as_ref().is_some_and(|(settles_at_s, _)| since_s >= settles_at_s)
        });
        self.held = counting
            .map_or(0.0, |since_s| (context.input(|input| input.time) - since_s) / HOLD_S)
            as f32;
        if self.down_since_s.is_some() {
            crate::kiosk::paint::request_frame(context);
        }
        let (gesture, began_s) = gesture?;
        let (settles_at_s, command) = match gesture {
            Gesture::Press => press?,
            Gesture::Hold => hold?,
        };
        (began_s >= settles_at_s).then_some(command)
    }

    /// Reads Space and Enter, unless a widget has the keyboard. Also returns when the gesture began.
    fn read_gesture(&mut self, context: &Context) -> Option<(Gesture, f64)> {
        if context.memory(|memory| memory.focused().is_some()) {
            self.down_since_s = None;
            return None;
        }
        context.input(|input| {
            self.is_used &= !input.pointer.any_pressed();
            let mut press_began_s = None;
            for event in &input.events {
                let Event::Key { key: Key::Space | Key::Enter, pressed, repeat, .. } = event else {
                    continue;
                };
                if !pressed {
                    press_began_s = self.down_since_s.take();
                } else if !repeat {
                    self.is_used = true;
                    self.down_since_s = Some(input.time);
                }
            }
            let hold_began_s = self.down_since_s.take_if(|since_s| input.time - *since_s >= HOLD_S);
            let press = press_began_s.map(|began_s| (Gesture::Press, began_s));
            press.or(hold_began_s.map(|began_s| (Gesture::Hold, began_s)))
        })
    }
}
