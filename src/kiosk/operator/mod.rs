//! The operator's panel, behind a PIN. It is in English.

mod gallery;
mod pad;
mod pages;

use egui::{Align, Layout, Rect, RichText, Ui};

use self::gallery::Gallery;
use self::pad::Pad;
use super::Kiosk;
use super::desk::{Overview, Reply, Request};
use super::theme::{self, MARGIN, within};
use crate::visits::Verdict;

/// How often the visits, the disk and the sticks are looked at again.
const SURVEY_S: f64 = 3.0;
const BAR: f32 = 64.0;

#[derive(Clone, Copy, Default, PartialEq)]
enum Tab {
    #[default]
    Visits,
    Settings,
    Health,
    Sway,
}

#[derive(Default)]
pub struct Operator {
    pad: Pad,
    is_open: bool,
    tab: Tab,
    overview: Overview,
    gallery: Gallery,
    /// What is being done, or how the last thing went.
    status: String,
    is_busy: bool,
    surveyed_s: Option<f64>,
    requests: Vec<Request>,
}

impl Operator {
    pub fn knock() -> Self {
        Self { requests: vec![Request::Knock], ..Self::default() }
    }

    pub fn requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    pub fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::HasPin(has_pin) => self.pad.has_pin = Some(has_pin),
            Reply::Verdict(Verdict::Open) => self.is_open = true,
            Reply::Verdict(Verdict::Wrong) => self.pad.refuse("That is not the PIN".into()),
            Reply::Verdict(Verdict::Wait { seconds }) => {
                self.pad.refuse(format!("Too many tries: wait {seconds} s"))
            }
            Reply::Overview(overview) => self.overview = overview,
            Reply::Thumbnail(code, picture) => self.gallery.arrived.push((code, picture)),
            Reply::Working(doing) => (self.status, self.is_busy) = (doing, true),
            Reply::Finished(Err(reason)) if !self.is_open => self.pad.refuse(reason),
            Reply::Finished(outcome) => {
                (self.status, self.is_busy) = (
                    outcome.map_or_else(|reason| format!("⚠ {reason}"), |done| format!("✔ {done}")),
                    false,
                )
            }
            Reply::Settings(_) => {}
        }
    }

    /// Returns whether it was closed. `panes` are where a visit has its picture and its words.
    pub fn show(&mut self, ui: &mut Ui, kiosk: &mut Kiosk, panes: [Rect; 2]) -> bool {
        let screen = panes[0].union(panes[1]);
        let (bar, below) = screen
            .shrink2(egui::vec2(MARGIN, theme::GAP))
            .split_top_bottom_at_y(screen.min.y + theme::GAP + BAR);
        let is_closed = within(ui, bar, Align::Min, |ui| {
            ui.horizontal(|ui| {
                let tabs = [
                    (Tab::Visits, "Visits"),
                    (Tab::Settings, "Settings"),
                    (Tab::Health, "Health"),
                    (Tab::Sway, "Sway"),
                ];
                for (tab, text) in tabs.into_iter().filter(|_| self.is_open) {
                    self.tab = if theme::tab(ui, text, tab == self.tab) { tab } else { self.tab };
                }
                ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                    theme::chip(ui, "Close", false)
                })
                .inner
            })
            .inner
        });
        if !self.is_open {
            self.requests.extend(
                within(ui, below, Align::Center, |ui| self.pad.show(ui)).map(Request::Enter),
            );
            return is_closed;
        }

        let now_s = ui.input(|input| input.time);
        if self.is_busy {
            kiosk.flow.touch();
        } else if self.surveyed_s.is_none_or(|surveyed_s| now_s - surveyed_s > SURVEY_S) {
            self.requests.push(Request::Survey);
            self.surveyed_s = Some(now_s);
        }
        let (page, foot) = below.split_top_bottom_at_y(below.max.y - 48.0);
        let [wide, narrow] =
            panes.map(|pane| pane.intersect(page).shrink2(egui::vec2(6.0, theme::GAP)));
        within(ui, foot, Align::Min, |ui| {
            let ink = if self.status.starts_with('⚠') { theme::NOTICE } else { theme::QUIET };
            ui.label(RichText::new(&self.status).size(18.0).color(ink))
        });
        match self.tab {
            Tab::Visits => {
                self.requests.extend(within(ui, wide, Align::Min, |ui| {
                    self.gallery.portraits(ui, &self.overview)
                }));
                let asked = within(ui, narrow, Align::Min, |ui| {
                    ui.add_enabled_ui(!self.is_busy, |ui| self.gallery.tools(ui, &self.overview))
                        .inner
                });
                self.is_busy |= asked.is_some();
                self.requests.extend(asked);
            }
            Tab::Settings => self.requests.extend(
                within(ui, page.shrink(theme::GAP), Align::Min, |ui| {
                    pages::settings(ui, &kiosk.settings)
                })
                .map(Request::Save),
            ),
            Tab::Health => within(ui, page.shrink(theme::GAP), Align::Min, |ui| {
                pages::health(ui, kiosk, &self.overview)
            }),
            Tab::Sway => {
                kiosk.showcase.show(ui, wide);
                kiosk.showcase.controls(ui, wide, Default::default());
                within(ui, narrow, Align::Min, |ui| pages::sway(ui, kiosk));
            }
        }
        is_closed
    }
}
