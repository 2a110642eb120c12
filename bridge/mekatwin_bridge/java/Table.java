package mekatwin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

/** Rows as they come from Python, in flat arrays, and the same rows as Weka's instances. */
public final class Table {
    /** Where a learner wants its labels, and whether it may be given sparse rows. */
    enum Layout { MEKA, MULAN, MULAN_DENSE, WEKA }

    public final int rows;
    final int labels;
    final int classes;
    private final int[] declared;
    private final double[] values;
    private final int[] columns;
    private final int[] starts;
    private final int[] targets;
    private final double[] weights;
    private final Map<Layout, Instances> shared = new EnumMap<>(Layout.class);

    /**
     * @param classes the number of values of each label
     * @param declared each feature's number of nominal values, or 0 if it is numeric
     * @param columns with starts, the CSR index of the values; null for dense rows
     * @param targets the labels, row after row; null for test rows, whose labels are all 0
     * @param weights null if all are 1
     */
    public Table(int rows, int labels, int classes, int[] declared, double[] values, int[] columns,
            int[] starts, int[] targets, double[] weights) {
        this.rows = rows;
        this.labels = labels;
        this.classes = classes;
        this.declared = declared;
        this.values = values;
        this.columns = columns;
        this.starts = starts;
        this.targets = targets;
        this.weights = weights;
    }

    /** Instances that are built once, and that the caller must not change. */
    Instances sharedInstances(Layout layout) {
        return shared.computeIfAbsent(layout, this::instances);
    }

    Instances instances(Layout layout) {
        int firstLabel = layout == Layout.MEKA ? 0 : declared.length;
        int firstFeature = layout == Layout.MEKA ? labels : 0;
        ArrayList<Attribute> attributes = new ArrayList<>();
        for (int column = 0; column < declared.length; column++) {
            attributes.add(attribute("x" + column, declared[column]));
        }
        for (int label = 0; label < labels; label++) {
            attributes.add(firstLabel + label, attribute("y" + label, classes));
        }
        Instances data = new Instances("mekatwin: -C " + labels, attributes, rows);
        if (layout == Layout.MEKA || layout == Layout.WEKA) {
            data.setClassIndex(layout == Layout.MEKA ? labels : firstLabel);
        }
        for (int row = 0; row < rows; row++) {
            Instance instance = columns == null
                    ? denseRow(row, firstLabel, firstFeature)
                    : sparseRow(row, firstLabel, firstFeature);
            instance.setWeight(weights == null ? 1 : weights[row]);
            data.add(layout == Layout.MULAN_DENSE ? new DenseInstance(instance) : instance);
        }
        return data;
    }

    private Instance denseRow(int row, int firstLabel, int firstFeature) {
        double[] cells = new double[declared.length + labels];
        System.arraycopy(values, row * declared.length, cells, firstFeature, declared.length);
        for (int label = 0; targets != null && label < labels; label++) {
            cells[firstLabel + label] = targets[row * labels + label];
        }
        return new DenseInstance(1, cells);
    }

    private Instance sparseRow(int row, int firstLabel, int firstFeature) {
        int stored = starts[row + 1] - starts[row];
        double[] cells = new double[stored + labels];
        int[] indices = new int[stored + labels];
        for (int i = 0; i < stored; i++) {
            cells[firstFeature + i] = values[starts[row] + i];
            indices[firstFeature + i] = firstFeature + columns[starts[row] + i];
        }
        int labelsAt = firstLabel == 0 ? 0 : stored;
        for (int label = 0; label < labels; label++) {
            cells[labelsAt + label] = targets == null ? 0 : targets[row * labels + label];
            indices[labelsAt + label] = firstLabel + label;
        }
        return new SparseInstance(1, cells, indices, declared.length + labels); // Drops the zeros.
    }

    private static Attribute attribute(String name, int nominalValues) {
        if (nominalValues == 0) {
            return new Attribute(name);
        }
        String[] codes = new String[nominalValues];
        Arrays.setAll(codes, Integer::toString);
        return new Attribute(name, List.of(codes));
    }
}
