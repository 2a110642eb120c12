package mekatwin;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

/** Rows as they come from Python, in flat arrays, and the same rows as Weka's instances. */
public final class Table {
    /** Where the labels are: first for MEKA, last for Mulan, and one class column last for Weka. */
    enum Layout { MEKA, MULAN, WEKA }

    /**
     * How sparse rows are stored. Weka's NormalizableDistance overlooks the zeros after a sparse row's last
     * stored value when it takes the ranges of the columns, and dense rows are the reference.
     */
    enum Storage {
        SPARSE,
        DENSE,
        /** Enough for ML-kNN, which dense rows would slow down many times. */
        LAST_COLUMN_STORED,
        /** Enough for HOMER, which clusters the labels as rows of the same kind as the first. */
        FIRST_ROW_DENSE
    }

    record Form(Layout layout, Storage storage) implements Serializable {}

    /** A sparse row that may store zeros, which every public constructor of SparseInstance drops. */
    private static final class StoredRow extends SparseInstance {
        private static final long serialVersionUID = 1;

        StoredRow(double[] cells, int[] indices, int width) {
            m_AttValues = cells;
            m_Indices = indices;
            m_NumAttributes = width;
        }
    }

    final int rows;
    final int labels;
    final int classes;
    private final int[] declared;
    private final double[] values;
    private final int[] columns;
    private final int[] starts;
    private final int[] targets;
    private final double[] weights;
    private final Map<Form, Instances> shared = new HashMap<>();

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
    Instances sharedInstances(Form form) {
        return shared.computeIfAbsent(form, this::instances);
    }

    Instances instances(Form form) {
        Layout layout = form.layout();
        int firstLabel = layout == Layout.MEKA ? 0 : declared.length;
        int firstFeature = layout == Layout.MEKA ? labels : 0;
        ArrayList<Attribute> attributes = new ArrayList<>();
        for (int column = 0; column < declared.length; column++) {
            attributes.add(attribute("x", column, declared[column]));
        }
        for (int label = 0; label < labels; label++) {
            attributes.add(firstLabel + label, attribute("y", label, classes));
        }
        Instances data = new Instances("mekatwin: -C " + labels, attributes, rows);
        if (layout != Layout.MULAN) {
            data.setClassIndex(layout == Layout.MEKA ? labels : firstLabel);
        }
        for (int row = 0; row < rows; row++) {
            Instance instance = columns == null
                    ? denseRow(row, firstLabel, firstFeature)
                    : stored(sparseRow(row, firstLabel, firstFeature), row, form.storage());
            instance.setWeight(weights == null ? 1 : weights[row]);
            data.add(instance);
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
        int features = starts[row + 1] - starts[row];
        double[] cells = new double[features + labels];
        int[] indices = new int[features + labels];
        for (int i = 0; i < features; i++) {
            cells[firstFeature + i] = values[starts[row] + i];
            indices[firstFeature + i] = firstFeature + columns[starts[row] + i];
        }
        int labelsAt = firstLabel == 0 ? 0 : features;
        for (int label = 0; label < labels; label++) {
            cells[labelsAt + label] = targets == null ? 0 : targets[row * labels + label];
            indices[labelsAt + label] = firstLabel + label;
        }
        return new SparseInstance(1, cells, indices, declared.length + labels); // Drops the zeros.
    }

    private static Instance stored(Instance sparse, int row, Storage storage) {
        if (storage == Storage.DENSE || storage == Storage.FIRST_ROW_DENSE && row == 0) {
            return new DenseInstance(1, sparse.toDoubleArray());
        }
        int last = sparse.numAttributes() - 1;
        if (storage != Storage.LAST_COLUMN_STORED || sparse.value(last) != 0) {
            return sparse;
        }
        double[] cells = new double[sparse.numValues() + 1];
        int[] indices = new int[cells.length];
        Arrays.setAll(cells, i -> i < sparse.numValues() ? sparse.valueSparse(i) : 0);
        Arrays.setAll(indices, i -> i < sparse.numValues() ? sparse.index(i) : last);
        return new StoredRow(cells, indices, last + 1);
    }

    private static Attribute attribute(String prefix, int number, int nominalValues) {
        // Mulan reads every name for each label of each test row, and new strings would slow that down.
        String name = (prefix + number).intern();
        if (nominalValues == 0) {
            return new Attribute(name);
        }
        String[] codes = new String[nominalValues];
        Arrays.setAll(codes, Integer::toString);
        return new Attribute(name, List.of(codes));
    }
}
