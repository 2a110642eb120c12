package mekatwin;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

/** Rows as they come from Python, in flat arrays, and the same rows as Weka's instances. */
public final class Table {
    /** Whose conventions the columns follow. Weka has one class column, which is the last. */
    enum Layout { MEKA, MULAN, WEKA }

    /**
     * How the rows of a sparse matrix are stored, where no file wrote them in braces and they must score as dense
     * ones. Weka's NormalizableDistance overlooks the zeros after a sparse row's last stored value.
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

    private static final int MISSING_LABEL = -1;

    final int rows;
    final Header header;
    private final double[] values;
    private final int[] columns;
    private final int[] starts;
    private final int[] targets;
    private final double[] weights;
    private final byte[] inBraces;
    private final Map<Form, Instances> shared = new HashMap<>();

    /**
     * @param columns with starts, the CSR index of the values; null for dense rows
     * @param targets the labels, row after row; null for test rows
     * @param weights null if all are 1
     * @param inBraces 1 for each row that its file writes as a sparse one; null if none is
     */
    public Table(int rows, Header header, double[] values, int[] columns, int[] starts, int[] targets,
            double[] weights, byte[] inBraces) {
        this.rows = rows;
        this.header = header;
        // RandomTree's seed tells -0.0 from 0, but SciPy drops the sign, and bare arrays must score alike.
        this.values = header.isOfAFile ? values : Arrays.stream(values).map(value -> value + 0.0).toArray();
        this.columns = columns;
        this.starts = starts;
        this.targets = targets;
        this.weights = weights;
        this.inBraces = inBraces;
    }

    /** Instances that are built once, and that the caller must not change. */
    Instances sharedInstances(Form form) {
        return shared.computeIfAbsent(form, this::instances);
    }

    Instances instances(Form form) {
        Layout layout = form.layout();
        int[] labelPlaces = header.labelPlaces(layout);
        int[] featurePlaces = header.featurePlaces(layout);
        Instances data = new Instances("mekatwin: -C " + labelPlaces.length, header.attributes(layout), rows);
        if (layout != Layout.MULAN) {
            data.setClassIndex(layout == Layout.MEKA ? labelPlaces.length : labelPlaces[0]);
        }
        for (int row = 0; row < rows; row++) {
            double[] labels = labels(row, layout);
            Instance instance = columns == null
                    ? denseRow(row, featurePlaces, labels, labelPlaces)
                    : sparseRow(row, featurePlaces, labels, labelPlaces, form.storage());
            if (inBraces != null) {
                instance = inBraces[row] == 0 ? dense(instance) : columns == null ? new SparseInstance(instance) : instance;
            } else if (columns != null) {
                instance = stored(instance, row, form.storage());
            }
            instance.setWeight(weights == null ? 1 : weights[row]);
            data.add(instance);
        }
        return data;
    }

    /** In a test row, MEKA's Evaluation sets each label to 0, and Mulan's Evaluator to missing. */
    private double[] labels(int row, Layout layout) {
        double[] labels = new double[header.labels.length];
        int hidden = layout == Layout.MULAN && header.isOfAFile ? MISSING_LABEL : 0;
        for (int label = 0; label < labels.length; label++) {
            int code = targets == null ? hidden : targets[row * labels.length + label];
            labels[label] = code == MISSING_LABEL ? Double.NaN : header.isTurned(label, layout) ? 1 - code : code;
        }
        return labels;
    }

    private Instance denseRow(int row, int[] featurePlaces, double[] labels, int[] labelPlaces) {
        double[] cells = new double[header.width()];
        for (int column = 0; column < featurePlaces.length; column++) {
            cells[featurePlaces[column]] = values[row * featurePlaces.length + column];
        }
        for (int label = 0; label < labels.length; label++) {
            cells[labelPlaces[label]] = labels[label];
        }
        return new DenseInstance(1, cells);
    }

    private Instance sparseRow(int row, int[] featurePlaces, double[] labels, int[] labelPlaces, Storage storage) {
        double[] cells = new double[starts[row + 1] - starts[row] + labels.length];
        int[] indices = new int[cells.length];
        for (int i = 0, entry = starts[row], label = 0; i < cells.length; i++) {
            boolean isLabel = entry == starts[row + 1]
                    || label < labels.length && labelPlaces[label] < featurePlaces[columns[entry]];
            indices[i] = isLabel ? labelPlaces[label] : featurePlaces[columns[entry]];
            cells[i] = isLabel ? labels[label++] : values[entry++];
        }
        if (inBraces == null ? storage == Storage.DENSE : inBraces[row] == 0) { // It will be dense, and keeps a -0.0.
            return new StoredRow(cells, indices, header.width());
        }
        return new SparseInstance(1, cells, indices, header.width()); // Drops the zeros.
    }

    private static Instance dense(Instance row) {
        return new DenseInstance(1, row.toDoubleArray());
    }

    private static Instance stored(Instance sparse, int row, Storage storage) {
        if (storage == Storage.DENSE || storage == Storage.FIRST_ROW_DENSE && row == 0) {
            return dense(sparse);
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
}
