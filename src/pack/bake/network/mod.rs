//! Converts MediaPipe's TensorFlow Lite networks to the pack's own [`NetworkGraph`].
//!
//! It supports only what those networks use. Anything else is refused with a message that names the
//! operator and the option, because a network that is converted wrongly still runs.

mod flatbuffer;
#[cfg(test)]
mod tests;
mod tflite;

use std::collections::HashMap;

use glam::{I64Vec2, UVec2};
use half::f16;

use self::tflite::{Builtin, Operator, Subgraph, TensorType, unsupported};
use super::Result;
use crate::pack::network::{Layer, NetworkGraph, Operation, Padding, Window};

/// Converts a `.tflite` file.
pub fn from_tflite(tflite: &[u8]) -> Result<NetworkGraph> {
    let source = Subgraph::read(tflite)?;
    let [input] = source.inputs[..] else {
        return unsupported(format!("having {} inputs", source.inputs.len()));
    };
    let value = Value { number: 0, shape: source.tensor(input, TensorType::Float32)?.shape };
    let (size, channels) = value.image_shape()?;
    let mut converter = Converter {
        source: &source,
        layers: Vec::new(),
        values: HashMap::from([(input, value)]),
        weights: HashMap::new(),
    };
    source.visit_operators(|operator| converter.convert(operator))?;
    let outputs = source.outputs.iter().map(|&output| Ok(converter.value(output)?.number));
    Ok(NetworkGraph {
        input_size: size.as_uvec2(),
        input_channels: channels as usize,
        outputs: outputs.collect::<Result<_>>()?,
        layers: converter.layers,
    })
}

struct Converter<'a> {
    source: &'a Subgraph<'a>,
    layers: Vec<Layer>,
    /// The tensors that the network computes, by index.
    values: HashMap<i32, Value>,
    /// The outputs of `DEQUANTIZE` operators, by index. These are evaluated during conversion.
    weights: HashMap<i32, Vec<f32>>,
}

/// A computed tensor. If it has four dimensions, it is an image.
struct Value {
    /// Its number in the graph.
    number: usize,
    shape: Vec<i64>,
}

impl Value {
    /// The width and height, and the channels.
    fn image_shape(&self) -> Result<(I64Vec2, i64)> {
        match self.shape[..] {
            [1, height, width, channels] => Ok((I64Vec2::new(width, height), channels)),
            _ => unsupported(format!("an image of shape {:?}", self.shape)),
        }
    }
}

impl Converter<'_> {
    fn convert(&mut self, operator: &Operator) -> Result<()> {
        let [output] = operator.outputs[..] else {
            return unsupported(format!("having {} outputs", operator.outputs.len()));
        };
        let shape = self.source.tensor(output, TensorType::Float32)?.shape;
        let operation = match (operator.builtin, &operator.inputs[..]) {
            (Builtin::Dequantize, &[input]) => return self.dequantize(input, output, &shape),
            (Builtin::Add, &[left, right]) => self.add(left, right)?,
            (Builtin::Relu, &[input]) => {
                self.value(input)?.image_shape()?;
                Operation::Prelu(vec![0.0])
            }
            (Builtin::Prelu, &[input, slopes]) => {
                let (_, channels) = self.value(input)?.image_shape()?;
                Operation::Prelu(self.weights(slopes, &[1, 1, channels])?)
            }
            (Builtin::Conv2d | Builtin::DepthwiseConv2d, &[input, kernel, bias]) => {
                self.convolution(operator, [input, kernel, bias], &shape)?
            }
            (Builtin::MaxPool2d, &[input]) => {
                let size = ["filter_width", "filter_height"].map(|name| operator.option(name));
                Operation::MaxPool(window(operator, self.value(input)?, size.into(), &shape)?)
            }
            (Builtin::Pad, &[input, paddings]) => self.pad(input, paddings)?,
            (Builtin::Reshape, [_]) | (Builtin::Concatenation, [_, ..]) => {
                flatten(operator, &shape)?
            }
            (_, inputs) => return unsupported(format!("having {} inputs", inputs.len())),
        };
        let computed = match operation {
            Operation::Add | Operation::Flatten => &operator.inputs[..],
            _ => &operator.inputs[..1],
        };
        let inputs = computed.iter().map(|&input| Ok(self.value(input)?.number));
        self.layers.push(Layer { operation, inputs: inputs.collect::<Result<_>>()? });
        self.values.insert(output, Value { number: self.layers.len(), shape });
        Ok(())
    }

    /// Widens weights that are stored as half floats.
    fn dequantize(&mut self, input: i32, output: i32, shape: &[i64]) -> Result<()> {
        let halves = self.constant::<u16>(input, TensorType::Float16, shape)?;
        let floats = halves.into_iter().map(|bits| f16::from_bits(bits).into());
        self.weights.insert(output, floats.collect());
        Ok(())
    }

    fn add(&self, left: i32, right: i32) -> Result<Operation> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if left.shape != right.shape {
            return unsupported(format!("broadcasting {:?} with {:?}", left.shape, right.shape));
        }
        Ok(Operation::Add)
    }

    fn convolution(
        &self,
        operator: &Operator,
        [input, kernel, bias]: [i32; 3],
        output_shape: &[i64],
    ) -> Result<Operation> {
        let input = self.value(input)?;
        let (_, channels) = input.image_shape()?;
        let kernel_shape = self.source.tensor(kernel, TensorType::Float32)?.shape;
        let [filters, height, width, _] = kernel_shape[..] else {
            return unsupported(format!("a kernel of shape {kernel_shape:?}"));
        };
        let is_depthwise = operator.builtin == Builtin::DepthwiseConv2d;
        let (filters, results) = if is_depthwise { (1, channels) } else { (filters, filters) };
        // A kernel with other channels than its input would be a grouped convolution.
        let kernel = self.weights(kernel, &[filters, height, width, channels])?;
        let biases = self.weights(bias, &[results])?;
        let window = window(operator, input, I64Vec2::new(width, height), output_shape)?;
        Ok(match is_depthwise {
            true => Operation::DepthwiseConvolution { window, kernel, biases },
            false => Operation::Convolution { window, kernel, biases },
        })
    }

    fn pad(&self, input: i32, paddings: i32) -> Result<Operation> {
        let (_, channels) = self.value(input)?.image_shape()?;
        let paddings = self.constant::<u32>(paddings, TensorType::Int32, &[4, 2])?;
        let [0, 0, above, below, left, right, 0, more_channels] = paddings[..] else {
            return unsupported(format!("paddings of {paddings:?}"));
        };
        Ok(Operation::Pad {
            padding: Padding { before: UVec2::new(left, above), after: UVec2::new(right, below) },
            channels: channels as usize + more_channels as usize,
        })
    }

    fn value(&self, tensor: i32) -> Result<&Value> {
        let value = self.values.get(&tensor);
        Ok(value.ok_or_else(|| format!("tensor {tensor} must be computed by the network"))?)
    }

    /// A constant, or the output of a `DEQUANTIZE` operator. It must have this shape.
    fn weights(&self, tensor: i32, shape: &[i64]) -> Result<Vec<f32>> {
        self.data(tensor, TensorType::Float32, shape)?;
        let dequantised = self.weights.get(&tensor).cloned();
        dequantised.map_or_else(|| self.constant(tensor, TensorType::Float32, shape), Ok)
    }

    /// The elements of a constant, which must have this type and shape.
    fn constant<T: bytemuck::Pod>(
        &self,
        tensor: i32,
        element_type: TensorType,
        shape: &[i64],
    ) -> Result<Vec<T>> {
        let data = self.data(tensor, element_type, shape)?;
        let bytes = shape.iter().fold(size_of::<T>() as i64, |bytes, &n| bytes.saturating_mul(n));
        if data.len() as i64 != bytes {
            return Err(format!("tensor {tensor} must be a constant of {bytes} bytes").into());
        }
        Ok(data.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
    }

    /// Checks a tensor's type and shape, and returns the bytes that are stored for it.
    fn data(&self, index: i32, element_type: TensorType, shape: &[i64]) -> Result<Vec<u8>> {
        let tensor = self.source.tensor(index, element_type)?;
        if tensor.shape != shape {
            let found = tensor.shape;
            return Err(format!("tensor {index} has shape {found:?}, and must be {shape:?}").into());
        }
        Ok(tensor.data)
    }
}

/// A reshape or a concatenation, if it keeps the elements in order and gives no image.
fn flatten(operator: &Operator, shape: &[i64]) -> Result<Operation> {
    match (operator.builtin, shape) {
        (_, [_, _, _, _]) => unsupported("an image as the result"),
        (Builtin::Reshape, _) => Ok(Operation::Flatten),
        (_, [1, ..]) if operator.option("axis") == 1 => Ok(Operation::Flatten),
        _ => unsupported(format!("axis = {} of {shape:?}", operator.option("axis"))),
    }
}

/// A sliding window. It is padded as in TensorFlow, where an odd pixel of padding goes at the end.
fn window(
    operator: &Operator,
    input: &Value,
    size: I64Vec2,
    output_shape: &[i64],
) -> Result<Window> {
    const SAME: i64 = 0;
    const VALID: i64 = 1;

    let (lengths, _) = input.image_shape()?;
    let stride = I64Vec2::from(["stride_w", "stride_h"].map(|name| operator.option(name)));
    if stride.min(size).min_element() < 1 {
        return unsupported(format!("a filter of {size} with a stride of {stride}"));
    }
    let padding = operator.option("padding");
    let positions = match padding {
        SAME => lengths,
        VALID => lengths - size + 1,
        _ => return unsupported(format!("padding = {padding}")),
    };
    let outputs = (positions + stride - 1) / stride;
    if !matches!(*output_shape, [_, rows, columns, _] if [columns, rows] == outputs.to_array()) {
        return Err(format!("padding = {padding} does not give the shape {output_shape:?}").into());
    }
    let added = ((outputs - 1) * stride + size - lengths).max(I64Vec2::ZERO).as_uvec2();
    Ok(Window {
        size: size.as_uvec2(),
        stride: stride.as_uvec2(),
        padding: Padding { before: added / 2, after: added - added / 2 },
    })
}
