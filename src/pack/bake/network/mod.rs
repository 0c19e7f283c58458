//! Converts MediaPipe's TensorFlow Lite networks to ONNX, which `rten` runs.
//!
//! It supports only what those networks use. Anything else is refused with a message that names the
//! operator and the option, because a network that is converted wrongly still runs.
//!
//! Images change from TensorFlow's channels-last layout (NHWC) to channels-first (NCHW) throughout,
//! the input included. The elements of each output keep their original order.

mod flatbuffer;
mod onnx;
#[cfg(test)]
mod tests;
mod tflite;

use std::collections::HashMap;

use half::f16;

use self::onnx::{Attribute, Graph};
use self::tflite::{Builtin, Operator, Subgraph, TensorType, unsupported};
use super::Result;

/// Converts a `.tflite` file to an `.onnx` file.
pub fn onnx_from_tflite(tflite: &[u8]) -> Result<Vec<u8>> {
    let source = Subgraph::read(tflite)?;
    let mut converter = Converter {
        source: &source,
        graph: Graph::default(),
        values: HashMap::new(),
        weights: HashMap::new(),
    };
    for &input in &source.inputs {
        let shape = source.tensor(input, TensorType::Float32)?.shape;
        let value = Value { name: converter.graph.input(), shape };
        value.image_shape()?;
        converter.values.insert(input, value);
    }
    source.visit_operators(|operator| converter.convert(operator))?;
    for &output in &source.outputs {
        let value = converter.value(output)?;
        // The two layouts have the same order only if there is one pixel or one channel.
        if let [_, height, width, channels] = value.shape[..]
            && height * width > 1
            && channels > 1
        {
            return unsupported(format!("an image as the output (tensor {output})"));
        }
        converter.graph.output(value.name);
    }
    Ok(converter.graph.into_model())
}

struct Converter<'a> {
    source: &'a Subgraph<'a>,
    graph: Graph,
    /// The tensors that the network computes, by index.
    values: HashMap<i32, Value>,
    /// The outputs of `DEQUANTIZE` operators, by index. These are evaluated during conversion.
    weights: HashMap<i32, Vec<f32>>,
}

/// A computed tensor. If it has four dimensions, it is an image, and is channels-first in ONNX.
#[derive(Clone)]
struct Value {
    /// Its name in the ONNX graph.
    name: String,
    /// Its shape in TensorFlow Lite.
    shape: Vec<i64>,
}

impl Value {
    /// The batch size, height, width and channels.
    fn image_shape(&self) -> Result<[i64; 4]> {
        let shape = &self.shape[..];
        shape.try_into().or_else(|_| unsupported(format!("an image of shape {shape:?}")))
    }
}

impl Converter<'_> {
    fn convert(&mut self, operator: &Operator) -> Result<()> {
        let [output] = operator.outputs[..] else {
            return unsupported(format!("having {} outputs", operator.outputs.len()));
        };
        let shape = self.source.tensor(output, TensorType::Float32)?.shape;
        let name = match (operator.builtin, &operator.inputs[..]) {
            (Builtin::Dequantize, &[input]) => return self.dequantize(input, output, &shape),
            (Builtin::Add, &[left, right]) => self.add(left, right)?,
            (Builtin::Relu, &[input]) => {
                self.graph.node("Relu", vec![self.value(input)?.name], vec![])
            }
            (Builtin::Prelu, &[input, slopes]) => self.prelu(input, slopes)?,
            (Builtin::Conv2d | Builtin::DepthwiseConv2d, &[input, kernel, bias]) => {
                self.convolution(operator, [input, kernel, bias], &shape)?
            }
            (Builtin::MaxPool2d, &[input]) => {
                let input = self.value(input)?;
                let size = ["filter_height", "filter_width"].map(|name| operator.option(name));
                let attributes = window(operator, &input, size, &shape)?;
                self.graph.node("MaxPool", vec![input.name], attributes)
            }
            (Builtin::Pad, &[input, paddings]) => self.pad(input, paddings)?,
            (Builtin::Reshape, &[input]) => self.reshape(input, &shape)?,
            (Builtin::Concatenation, [_, ..]) => self.concatenation(operator, &shape)?,
            (_, inputs) => return unsupported(format!("having {} inputs", inputs.len())),
        };
        self.values.insert(output, Value { name, shape });
        Ok(())
    }

    /// Widens weights that are stored as half floats.
    fn dequantize(&mut self, input: i32, output: i32, shape: &[i64]) -> Result<()> {
        let halves = self.constant::<u16>(input, TensorType::Float16, shape)?;
        let floats = halves.into_iter().map(|bits| f16::from_bits(bits).into());
        self.weights.insert(output, floats.collect());
        Ok(())
    }

    fn add(&mut self, left: i32, right: i32) -> Result<String> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        if left.shape != right.shape {
            return unsupported(format!("broadcasting {:?} with {:?}", left.shape, right.shape));
        }
        Ok(self.graph.node("Add", vec![left.name, right.name], vec![]))
    }

    fn prelu(&mut self, input: i32, slopes: i32) -> Result<String> {
        let input = self.value(input)?;
        let [.., channels] = input.image_shape()?;
        let slopes = self.weights(slopes, &[1, 1, channels])?;
        let slopes = self.graph.floats(&[channels, 1, 1], &slopes);
        Ok(self.graph.node("PRelu", vec![input.name, slopes], vec![]))
    }

    fn convolution(
        &mut self,
        operator: &Operator,
        [input, kernel, bias]: [i32; 3],
        output_shape: &[i64],
    ) -> Result<String> {
        let input = self.value(input)?;
        let [.., channels] = input.image_shape()?;
        let kernel_shape = self.source.tensor(kernel, TensorType::Float32)?.shape;
        let [filters, height, width, _] = kernel_shape[..] else {
            return unsupported(format!("a kernel of shape {kernel_shape:?}"));
        };
        let (filters, dims, groups) = match operator.builtin {
            Builtin::DepthwiseConv2d => (1, [channels, 1, height, width], channels),
            _ => (filters, [filters, channels, height, width], 1),
        };
        // A kernel with other channels than its input would be a grouped convolution.
        let kernel = self.weights(kernel, &[filters, height, width, channels])?;
        let bias = self.weights(bias, &dims[..1])?;
        let mut attributes = window(operator, &input, [height, width], output_shape)?;
        attributes.push(Attribute::integer("group", groups));
        let kernel = self.graph.floats(&dims, &channels_first(&kernel, height * width, channels));
        let bias = self.graph.floats(&dims[..1], &bias);
        Ok(self.graph.node("Conv", vec![input.name, kernel, bias], attributes))
    }

    fn pad(&mut self, input: i32, paddings: i32) -> Result<String> {
        let input = self.value(input)?;
        input.image_shape()?;
        let paddings = self.constant::<i32>(paddings, TensorType::Int32, &[4, 2])?;
        let starts_then_ends = [0, 6, 2, 4, 1, 7, 3, 5].map(|i| i64::from(paddings[i]));
        let paddings = self.graph.integers(&starts_then_ends);
        Ok(self.graph.node("Pad", vec![input.name, paddings], vec![]))
    }

    /// Reshapes an image into something that is not one, which ends the channels-first layout.
    fn reshape(&mut self, input: i32, shape: &[i64]) -> Result<String> {
        let input = self.value(input)?;
        input.image_shape()?;
        if shape.len() == 4 {
            return unsupported("a new_shape with four dimensions");
        }
        let to_channels_last = vec![Attribute::integers("perm", &[0, 2, 3, 1])];
        let image = self.graph.node("Transpose", vec![input.name], to_channels_last);
        let shape = self.graph.integers(shape);
        Ok(self.graph.node("Reshape", vec![image, shape], vec![]))
    }

    fn concatenation(&mut self, operator: &Operator, shape: &[i64]) -> Result<String> {
        let axis = operator.option("axis");
        if shape.len() == 4 {
            return unsupported(format!("axis = {axis} of an image"));
        }
        let inputs = operator.inputs.iter().map(|&input| Ok(self.value(input)?.name));
        let inputs = inputs.collect::<Result<_>>()?;
        Ok(self.graph.node("Concat", inputs, vec![Attribute::integer("axis", axis)]))
    }

    fn value(&self, tensor: i32) -> Result<Value> {
        let value = self.values.get(&tensor).cloned();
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

/// The attributes of a sliding window whose height and width are `size`. It is padded as in
/// TensorFlow, where an odd pixel of padding goes at the end.
fn window(
    operator: &Operator,
    input: &Value,
    size: [i64; 2],
    output_shape: &[i64],
) -> Result<Vec<Attribute>> {
    const SAME: i64 = 0;
    const VALID: i64 = 1;

    let [_, height, width, _] = input.image_shape()?;
    let lengths = [height, width];
    let strides = ["stride_h", "stride_w"].map(|name| operator.option(name));
    if strides.iter().chain(&size).any(|&length| length < 1) {
        return unsupported(format!("a filter of {size:?} with a stride of {strides:?}"));
    }
    let padding = operator.option("padding");
    let positions = match padding {
        SAME => lengths,
        VALID => [0, 1].map(|axis| lengths[axis] - size[axis] + 1),
        _ => return unsupported(format!("padding = {padding}")),
    };
    let outputs = [0, 1].map(|axis| (positions[axis] + strides[axis] - 1) / strides[axis]);
    if !matches!(output_shape, [_, rows, columns, _] if [*rows, *columns] == outputs) {
        return Err(format!("padding = {padding} does not give the shape {output_shape:?}").into());
    }
    let [y, x] = [0, 1]
        .map(|axis| ((outputs[axis] - 1) * strides[axis] + size[axis] - lengths[axis]).max(0));
    Ok(vec![
        Attribute::integers("kernel_shape", &size),
        Attribute::integers("strides", &strides),
        Attribute::integers("pads", &[y / 2, x / 2, y - y / 2, x - x / 2]),
    ])
}

/// Reorders each filter of a kernel from channels-last to channels-first.
fn channels_first(filters: &[f32], pixels: i64, channels: i64) -> Vec<f32> {
    let (pixels, channels) = (pixels as usize, channels as usize);
    (filters.chunks(pixels * channels))
        .flat_map(|filter| (0..channels).flat_map(|c| filter[c..].iter().step_by(channels)))
        .copied()
        .collect()
}
