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
    /// Whether this visitor uses it, and so should be told what it does.
    pub is_used: bool,
    /// When it went down, until that has had its effect.
    down_since_s: Option<f64>,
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
        let (gesture, began_s) = self.read_gesture(context)?;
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
