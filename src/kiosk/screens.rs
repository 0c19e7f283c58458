//! Draws each step of a visit: one picture, one instruction, and the buttons that apply.

use egui::{Align, Layout, Rect, RichText, Ui, UiBuilder, Vec2, pos2, vec2};

use super::flow::{Action, Export, Step};
use super::mirror::Mirror;
use super::panel::{self, Panel};
use super::showcase::Showcase;
use super::theme::{self, BUTTON_SIZE};
use super::words::{self, Sign};
use crate::guide::Hint;

const MARGIN: f32 = 22.0;

/// Where things go. They keep together in the middle of a tall screen.
struct Places {
    screen: Rect,
    headline: Rect,
    mirror: Rect,
    remark: Rect,
    buttons: Rect,
}

/// Returns what was pressed.
pub fn show(
    ui: &mut Ui,
    step: &Step,
    mirror: &Mirror,
    showcase: &mut Showcase,
    panel: &mut Panel,
) -> Option<Action> {
    theme::fit_to_window(ui.ctx());
    let places = Places::on(ui.max_rect());
    ui.painter().rect_filled(places.screen, 0.0, theme::BACKGROUND);
    let single = |ui: &mut Ui, text: &str, action: Action, primary: bool| {
        let pressed =
            within(ui, places.buttons, |ui| theme::button(ui, text, primary, step.allows(action)));
        pressed.clicked().then_some(action)
    };
    let pressed = match step {
        Step::Opening => waiting(ui, &places, "One moment"),
        Step::Building => waiting(ui, &places, "Making your character"),
        Step::Positioning(hint) => {
            guided(ui, &places, mirror, words::for_hint(*hint), f32::from(*hint == Hint::Ready));
            text(
                ui,
                places.remark,
                theme::remark("If you wear glasses, it works best without them"),
            );
            single(ui, "Start", Action::Start, true)
        }
        Step::Scanning { cue, done } => {
            guided(ui, &places, mirror, words::for_cue(*cue), *done);
            text(ui, places.remark, theme::remark(&format!("Scanning: {:.0}%", 100.0 * done)));
            single(ui, "Cancel", Action::StartOver, false)
        }
        Step::Showing(export) => showing(ui, &places, step, export, showcase, panel),
        Step::Refused(advice) => {
            notice(ui, &places, "That scan did not work", &advice.join("\n"));
            single(ui, "Try again", Action::StartOver, true)
        }
        Step::Failed(reason) => {
            notice(ui, &places, "The booth has a problem", reason);
            single(ui, "Try again", Action::StartOver, true)
        }
    };
    if let Some(caption) = mirror.caption() {
        let corner = UiBuilder::new().max_rect(places.screen.shrink2(vec2(12.0, 6.0)));
        ui.scope_builder(corner, |ui| {
            ui.label(RichText::new(caption).size(16.0).color(theme::NOTICE))
        });
    }
    pressed
}

fn guided(
    ui: &mut Ui,
    places: &Places,
    mirror: &Mirror,
    (instruction, sign): (&str, Sign),
    done: f32,
) {
    text(ui, places.headline, theme::headline(instruction));
    mirror.show(ui, places.mirror, done, sign);
}

fn waiting(ui: &mut Ui, places: &Places, doing: &str) -> Option<Action> {
    text(ui, places.headline, theme::headline(doing));
    egui::Spinner::new()
        .color(theme::GO)
        .paint_at(ui, Rect::from_center_size(places.mirror.center(), Vec2::splat(110.0)));
    None
}

fn notice(ui: &mut Ui, places: &Places, headline: &str, detail: &str) {
    within(
        ui,
        places.headline.with_min_y(places.mirror.center().y - 80.0).with_max_y(places.remark.max.y),
        |ui| {
            ui.label(theme::headline(headline));
            ui.add_space(MARGIN);
            ui.label(theme::remark(detail).size(26.0));
        },
    );
}

fn showing(
    ui: &mut Ui,
    places: &Places,
    step: &Step,
    export: &Export,
    showcase: &mut Showcase,
    panel: &mut Panel,
) -> Option<Action> {
    let screen = places.screen;
    let bar = screen.with_min_y(screen.max.y - BUTTON_SIZE.y - 56.0);
    let mut stage = screen.with_max_y(bar.min.y);
    if panel.is_open {
        let beside;
        (stage, beside) = stage.split_left_right_at_x(stage.max.x - panel::WIDTH);
        let was_about_body = panel.is_about_body();
        panel.show(ui, beside);
        if let Some(body) = panel.is_about_body().filter(|body| was_about_body != Some(*body)) {
            showcase.choose_view(body);
        }
    }
    showcase.show(ui, stage);
    let status = match export {
        Export::NotAsked => "Here you are!".into(),
        Export::Saving => "Saving…".into(),
        Export::Saved(folder) => format!("Saved in {}", folder.display()),
        Export::Failed(reason) => format!("Not saved: {reason}"),
    };
    within(ui, bar.shrink(8.0), |ui| ui.add(egui::Label::new(theme::remark(&status)).truncate()));

    let mut button = |column: f32, text: &str, primary: bool, enabled: bool| {
        let centre = pos2(
            bar.center().x + column * (BUTTON_SIZE.x + 10.0),
            bar.max.y - 14.0 - BUTTON_SIZE.y / 2.0,
        );
        within(ui, Rect::from_center_size(centre, BUTTON_SIZE), |ui| {
            theme::button(ui, text, primary, enabled)
        })
        .clicked()
    };
    if button(-1.5, if showcase.shows_body() { "Show face" } else { "Show body" }, false, true) {
        showcase.choose_view(!showcase.shows_body());
    }
    if button(-0.5, if panel.is_open { "Done" } else { "Adjust" }, false, *export != Export::Saving)
    {
        panel.is_open = !panel.is_open;
    }
    let actions = [(0.5, "Export OBJ", Action::Export), (1.5, "Next visitor", Action::StartOver)];
    let pressed = actions.map(|(column, text, action)| {
        button(column, text, action == Action::StartOver, step.allows(action) && !panel.is_open)
            .then_some(action)
    });
    pressed.into_iter().flatten().next()
}

fn text(ui: &mut Ui, area: Rect, text: RichText) {
    within(ui, area, |ui| ui.label(text));
}

/// Lays widgets out from the top of `area`, centred.
fn within<T>(ui: &mut Ui, area: Rect, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.scope_builder(UiBuilder::new().max_rect(area).layout(Layout::top_down(Align::Center)), add)
        .inner
}

impl Places {
    fn on(screen: Rect) -> Self {
        /// The room for the headline above the mirror, and for the remark and buttons below.
        const ABOVE: f32 = 122.0;
        const BELOW: f32 = 164.0;
        let side = (screen.height() - ABOVE - BELOW).min(screen.width() - 110.0).max(1.0);
        let mirror = Rect::from_center_size(
            screen.center() + vec2(0.0, (ABOVE - BELOW) / 2.0),
            Vec2::splat(side),
        );
        let row = |top: f32, height: f32| {
            Rect::from_x_y_ranges(screen.shrink(MARGIN).x_range(), top..=top + height)
        };
        Self {
            screen,
            headline: row(mirror.min.y - 94.0, 50.0),
            mirror,
            remark: row(mirror.max.y + 48.0, 26.0),
            buttons: row(mirror.max.y + 84.0, BUTTON_SIZE.y),
        }
    }
}
