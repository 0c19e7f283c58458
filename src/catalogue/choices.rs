//! The named items of one kind, such as the hairstyles or the shows.

use super::CatalogueError;

/// Items in the order in which they are offered. The first is the default.
pub struct Choices<T> {
    /// What messages call an item, such as "outfit".
    noun: &'static str,
    /// An item whose file cannot be used is kept as the reason, so that it spoils no other.
    items: Vec<(String, Result<T, String>)>,
    /// The names of those that the operator has added or replaced.
    operators: Vec<String>,
    /// The names of those that an event keeps from visitors. They can still be built.
    withheld: Vec<String>,
}

impl<T> Choices<T> {
    /// Fails if there are none, so that there is always a default.
    pub fn new(
        noun: &'static str,
        items: impl IntoIterator<Item = (String, T)>,
    ) -> Result<Self, CatalogueError> {
        let items = Vec::from_iter(items.into_iter().map(|(name, item)| (name, Ok(item))));
        if items.is_empty() {
            Err(CatalogueError::Empty(noun))
        } else {
            Ok(Self { noun, items, operators: Vec::new(), withheld: Vec::new() })
        }
    }

    /// Adds an operator's item, in the place of any other of its name.
    pub(super) fn insert(&mut self, name: String, item: Result<T, String>) {
        self.operators.push(name.clone());
        match self.items.iter_mut().find(|(known, _)| *known == name) {
            Some((_, known)) => *known = item,
            None => self.items.push((name, item)),
        }
    }

    pub(super) fn items_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.items.iter_mut().filter_map(|(_, item)| item.as_mut().ok())
    }

    /// Makes an item the default.
    pub(super) fn with_first(mut self, name: &str) -> Result<Self, CatalogueError> {
        self.get(name)?;
        self.put_first(&[name.into()]);
        Ok(self)
    }

    /// The first of these becomes the default.
    pub(super) fn put_first(&mut self, names: &[String]) {
        let rank = |known: &String| names.iter().position(|name| name == known);
        self.items.sort_by_key(|(known, _)| rank(known).unwrap_or(usize::MAX));
    }

    /// Offers only these, in this order. The default stays what it is if it is one of them.
    pub(super) fn offer_only(&mut self, names: &[String]) {
        let default = names.iter().filter(|name| *name == self.default_name());
        self.put_first(&Vec::from_iter(default.chain(names).cloned()));
        self.withheld = self.names();
        self.withheld.retain(|name| !names.contains(name));
    }

    /// Those that a visitor can choose.
    pub fn offered(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.iter().filter(|(name, _)| !self.withheld.iter().any(|withheld| withheld == name))
    }

    pub fn offered_names(&self) -> Vec<String> {
        self.offered().map(|(name, _)| name.to_owned()).collect()
    }

    /// The usable items, with their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.items.iter().filter_map(|(name, item)| Some((&**name, item.as_ref().ok()?)))
    }

    pub fn names(&self) -> Vec<String> {
        self.iter().map(|(name, _)| name.to_owned()).collect()
    }

    /// Whether an item comes from the operator's files.
    pub fn is_operators(&self, name: &str) -> bool {
        self.operators.iter().any(|known| known == name)
    }

    pub fn default_name(&self) -> &str {
        &self.items[0].0
    }

    pub fn get(&self, name: &str) -> Result<&T, CatalogueError> {
        let noun = self.noun;
        match self.items.iter().find(|(known, _)| known == name) {
            Some((_, Ok(item))) => Ok(item),
            Some((_, Err(reason))) => {
                Err(CatalogueError::Unusable { noun, name: name.into(), reason: reason.clone() })
            }
            None => Err(CatalogueError::Unknown { noun, name: name.into(), choices: self.names() }),
        }
    }
}
