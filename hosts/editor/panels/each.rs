//! One value in each of the selected entities, for a field that edits them all.

/// Never empty. The last is the active entity's, which a field shows or starts from when they differ.
pub struct Each<'a, T>(Vec<&'a mut T>);

/// Narrows an [`Each`] to a field: `field!(light.color)`.
macro_rules! field {
    ($each:ident $($path:tt)+) => {
        $each.map(|it| &mut it $($path)+)
    };
}

/// Narrows an [`Each`] to what a pattern binds, if all its values match: `variant!(mode, AlphaMode::Mask(it) => it)`.
macro_rules! variant {
    ($each:expr, $pattern:pat => $inner:ident) => {
        $each.try_map(|value| if let $pattern = value { Some($inner) } else { None })
    };
}

pub(super) use {field, variant};

impl<'a, T> From<&'a mut T> for Each<'a, T> {
    fn from(value: &'a mut T) -> Self {
        Self(vec![value])
    }
}

impl<'a, T> Each<'a, T> {
    /// `None` if there is no value.
    pub fn of(values: &'a mut [T]) -> Option<Self> {
        (!values.is_empty()).then(|| Self(values.iter_mut().collect()))
    }

    pub fn active(&self) -> &T {
        self.0.last().expect("there is always a value")
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|value| &**value)
    }

    pub fn change(&mut self, change: impl FnMut(&mut T)) {
        self.0.iter_mut().map(|value| &mut **value).for_each(change);
    }

    pub fn set(&mut self, value: T)
    where
        T: Clone,
    {
        self.change(|it| *it = value.clone());
    }

    /// What all the values give, or `None` if they disagree.
    pub fn common<K: PartialEq>(&self, key: impl Fn(&T) -> K) -> Option<K> {
        let active = key(self.active());
        self.0.iter().rev().skip(1).all(|value| key(value) == active).then_some(active)
    }

    /// The same values, lent to a field.
    pub fn reborrow(&mut self) -> Each<'_, T> {
        self.map(|value| value)
    }

    pub fn map<U>(&mut self, mut part: impl FnMut(&mut T) -> &mut U) -> Each<'_, U> {
        Each(self.0.iter_mut().map(|value| part(value)).collect())
    }

    /// `None` unless every value has the part.
    pub fn try_map<U>(&mut self, mut part: impl FnMut(&mut T) -> Option<&mut U>) -> Option<Each<'_, U>> {
        self.0.iter_mut().map(|value| part(value)).collect::<Option<_>>().map(Each)
    }

    /// Edits the values in another form, such as degrees for radians. Only those that change are converted back, so
    /// the others suffer no rounding.
    pub fn edit_as<U: Clone + PartialEq>(
        &mut self,
        get: impl Fn(&T) -> U,
        edit: impl FnOnce(Each<U>),
        put: impl Fn(&mut T, U),
    ) {
        let before = Vec::from_iter(self.iter().map(get));
        let mut after = before.clone();
        edit(Each(after.iter_mut().collect()));
        for ((value, before), after) in self.0.iter_mut().zip(before).zip(after) {
            if after != before {
                put(value, after);
            }
        }
    }
}

impl<T: Copy + PartialEq> Each<'_, T> {
    /// As [`edit_as`](Self::edit_as), for a form in which a value can be written in many ways, as with Euler angles.
    /// `typed` remembers the way from one frame to the next, because deriving it again would make the fields jump.
    pub fn edit_as_typed<U: Copy + PartialEq>(
        &mut self,
        typed: &mut Vec<(T, U)>,
        derive: impl Fn(T) -> U,
        edit: impl FnOnce(Each<U>),
        convert: impl Fn(U) -> T,
    ) {
        let with_form = |(index, &value): (usize, &T)| {
            let known = typed.get(index).filter(|(known, _)| *known == value);
            (value, known.map_or_else(|| derive(value), |&(_, form)| form))
        };
        *typed = self.iter().enumerate().map(with_form).collect();
        Each(typed.iter_mut().collect()).edit_as(|pair| pair.1, edit, |pair, form| *pair = (convert(form), form));
        self.0.iter_mut().zip(typed).for_each(|(value, pair)| **value = pair.0);
    }
}

impl<T> Each<'_, Option<T>> {
    /// What the options hold, if all hold something.
    pub fn inner(&mut self) -> Option<Each<'_, T>> {
        self.try_map(Option::as_mut)
    }
}
