//! `[share]` in `settings.toml`: how phones reach the take-home page.

use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::VisitError;
use super::settings::{Hours, Within};

/// A longer one would make a QR code too dense to read from a screen.
const MAX_URL_BYTES: usize = 120;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShareSettings {
    pub enabled: bool,
    pub address: Option<IpAddr>,
    pub port: u16,
    pub link_hours: Hours,
    pub wifi: Option<Wifi>,
    pub public: Option<PublicSite>,
}

/// The network on which phones reach the booth.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wifi {
    pub name: Text<1, 32>,
    /// Empty for an open network.
    #[serde(default)]
    pub password: Text<0, 64>,
}

/// A folder that some tool copies to a web host, and the address that it has there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PublicSite {
    pub url: BaseUrl,
    pub folder: AbsolutePath,
}

/// Text that is refused unless its length in bytes is within a range.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Text<const LEAST: usize, const MOST: usize>(pub String);

/// With no slash at its end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct BaseUrl(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "PathBuf")]
pub struct AbsolutePath(pub PathBuf);

impl Default for ShareSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            address: None,
            port: 8080,
            link_hours: Within(6),
            wifi: None,
            public: None,
        }
    }
}

impl ShareSettings {
    /// Where the page is to be served now. Unless an address is set, that follows the booth's network.
    pub fn socket_address(&self, current: Option<IpAddr>) -> Result<SocketAddr, VisitError> {
        let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
        let up = interfaces.iter().filter(|interface| interface.is_oper_up());
        let address = self.address.or_else(|| private_address(up.map(|up| up.ip()), current));
        address.map(|address| SocketAddr::new(address, self.port)).ok_or_else(|| {
            VisitError::Page("the booth is on no private network; set share.address".into())
        })
    }
}

/// The `current` one while the booth still has it, so that a new cable closes no link. Otherwise the first.
fn private_address(own: impl Iterator<Item = IpAddr>, current: Option<IpAddr>) -> Option<IpAddr> {
    own.filter(|address| matches!(address, IpAddr::V4(address) if address.is_private()))
        .min_by_key(|address| Some(*address) != current)
}

impl Wifi {
    /// The text of the QR code by which a phone joins, in the format that ZXing defined.
    pub fn qr_text(&self) -> String {
        let escaped = |text: &str| {
            let escape = |letter: char| "\\;,:\"".contains(letter).then_some('\\');
            String::from_iter(
                text.chars().flat_map(|letter| escape(letter).into_iter().chain([letter])),
            )
        };
        let name = escaped(&self.name.0);
        match &*self.password.0 {
            "" => format!("WIFI:T:nopass;S:{name};;"),
            password => format!("WIFI:T:WPA;S:{name};P:{};;", escaped(password)),
        }
    }
}

impl<const LEAST: usize, const MOST: usize> TryFrom<String> for Text<LEAST, MOST> {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if (LEAST..=MOST).contains(&text.len()) {
            Ok(Self(text))
        } else {
            Err(format!("expected text of {LEAST} to {MOST} bytes"))
        }
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let text = text.trim().trim_end_matches('/');
        let is_web = text.parse::<hyper::Uri>().is_ok_and(|url| {
            matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['?', '#'])
        });
        if is_web && text.len() <= MAX_URL_BYTES {
            Ok(Self(text.into()))
        } else {
            Err(format!(
                "expected an address such as https://example.org/booth, of up to {MAX_URL_BYTES} \
                 characters with no space, ? or #"
            ))
        }
    }
}

impl TryFrom<PathBuf> for AbsolutePath {
    type Error = &'static str;

    fn try_from(path: PathBuf) -> Result<Self, Self::Error> {
        if path.is_absolute() { Ok(Self(path)) } else { Err("expected a path that begins with /") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn address_stays_while_the_booth_has_it_and_then_follows_the_network() {
        let [local, public, cable, wifi] =
            [[127, 0, 0, 1], [203, 0, 113, 9], [10, 0, 0, 2], [192, 168, 4, 7]].map(IpAddr::from);
        let chosen = |own: &[IpAddr], current| private_address(own.iter().copied(), current);
        assert_eq!(chosen(&[local, public], None), None);
        assert_eq!(chosen(&[local, cable, wifi], None), Some(cable));
        assert_eq!(chosen(&[local, cable, wifi], Some(wifi)), Some(wifi));
        assert_eq!(chosen(&[local, cable], Some(wifi)), Some(cable));
    }

    #[test]
    fn name_and_password_stay_text_in_the_wifi_code() {
        let qr_text = |text| toml::from_str::<Wifi>(text).unwrap().qr_text();
        assert_eq!(qr_text("name = 'Café'"), "WIFI:T:nopass;S:Café;;");
        assert_eq!(
            qr_text("name = 'a;P:b'\npassword = '\"x\\,'"),
            r#"WIFI:T:WPA;S:a\;P\:b;P:\"x\\\,;;"#
        );
    }
}
