import java.io.BufferedReader;
import java.io.FileReader;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import meka.classifiers.multilabel.BR;
import meka.classifiers.multilabel.CC;
import meka.classifiers.multilabel.LC;
import meka.classifiers.multilabel.MajorityLabelset;
import meka.classifiers.multilabel.meta.BaggingML;
import meka.classifiers.multilabel.meta.EnsembleML;
import meka.core.A;
import meka.core.MLUtils;
import meka.core.Metrics;
import mulan.classifier.MultiLabelLearner;
import mulan.classifier.lazy.MLkNN;
import mulan.classifier.meta.HOMER;
import mulan.classifier.meta.HierarchyBuilder;
import mulan.classifier.meta.RAkEL;
import mulan.classifier.transformation.AdaBoostMH;
import mulan.classifier.transformation.BinaryRelevance;
import mulan.classifier.transformation.CalibratedLabelRanking;
import mulan.classifier.transformation.LabelPowerset;
import mulan.data.LabelNodeImpl;
import mulan.data.LabelsMetaDataImpl;
import mulan.data.MultiLabelInstances;
import weka.classifiers.Classifier;
import weka.classifiers.trees.J48;
import weka.core.Instance;
import weka.core.Instances;
import weka.filters.unsupervised.attribute.Reorder;

/**
 * The paper's methods in a plain Java loop that shares no code with the bridge; see workloads/bridge.py.
 *
 * The argument is an ARFF file. A line of input is a method and its training rows, or "test" and the test rows
 * of the cells after it. A cell prints its wall time, its CPU times for fit and prediction, and its log loss.
 *
 * Rows are prepared as whole arrays. Reading them a value at a time, as Weka's filters do, would have the JVM
 * compile the learners' hottest method for that use, and change their times.
 */
public final class PlainLoop {
    public static void main(String[] files) throws Exception {
        PrintStream results = System.out;
        System.setOut(new PrintStream(OutputStream.nullOutputStream())); // Mulan chatters.
        Instances labelsFirst = new Instances(new FileReader(files[0]));
        MLUtils.prepareData(labelsFirst);
        int labels = labelsFirst.classIndex();
        LabelsMetaDataImpl names = new LabelsMetaDataImpl();
        IntStream.range(0, labels).forEach(label -> names.addRootNode(new LabelNodeImpl("y" + label)));
        Instances labelsLast = withLabelsLast(labelsFirst, labels);

        Instances mekaTest = null, mulanTest = null;
        int[][] truth = null;
        try (BufferedReader cells = new BufferedReader(new InputStreamReader(System.in))) {
            for (String line = cells.readLine(); line != null; line = cells.readLine()) {
                long wallStart = System.nanoTime();
                String[] cell = line.split(" ", 2);
                if (cell[0].equals("test")) {
                    mekaTest = rows(labelsFirst, cell[1]);
                    mulanTest = rows(labelsLast, cell[1]);
                    truth = mekaTest.stream().map(row -> labelsOf(row, labels)).toArray(int[][]::new);
                    hideLabels(mekaTest, 0, labels);
                    hideLabels(mulanTest, mulanTest.numAttributes() - labels, labels);
                    continue;
                }
                Object learner = learner(cell[0], labels);
                double[][] scores = new double[truth.length][];
                Instances training = rows(learner instanceof Classifier ? labelsFirst : labelsLast, cell[1]);
                var labelled = learner instanceof Classifier ? null : new MultiLabelInstances(training, names);
                double start = cpuSeconds(), fitted = Double.NaN;
                try {
                    if (learner instanceof MultiLabelLearner mulan) {
                        mulan.build(labelled);
                        fitted = cpuSeconds();
                        for (int row = 0; row < scores.length; row++) {
                            scores[row] = mulan.makePrediction(mulanTest.get(row)).getConfidences();
                        }
                    } else if (learner instanceof Classifier meka) {
                        meka.buildClassifier(training);
                        fitted = cpuSeconds();
                        for (int row = 0; row < scores.length; row++) {
                            scores[row] = meka.distributionForInstance(mekaTest.get(row));
                        }
                    }
                } catch (Exception noAnswer) {
                    scores = null;
                }
                double scored = cpuSeconds(), wall = (System.nanoTime() - wallStart) / 1e9;
                double loss = scores == null ? Double.NaN : Metrics.L_LogLossD(truth, scores);
                results.println(wall + " " + (fitted - start) + " " + (scored - fitted) + " " + loss);
            }
        }
    }

    private static Object learner(String method, int labels) {
        return switch (method) {
            case "baseline" -> new MajorityLabelset();
            case "br" -> new BR();
            case "cc" -> {
                int[] order = A.make_sequence(labels);
                A.shuffle(order, new Random(0));
                CC chain = new CC();
                chain.prepareChain(order);
                yield chain;
            }
            case "lp" -> new LC();
            case "clr" -> new CalibratedLabelRanking(new J48());
            case "adaboost-mh" -> new AdaBoostMH();
            case "mlknn" -> new MLkNN(1, 1);
            case "rakel1" -> new RAkEL(new LabelPowerset(new J48()), 10, labels / 2);
            case "rakel2" -> new RAkEL(new LabelPowerset(new J48()), 2 * labels, 3);
            case "homer" -> new HOMER(new BinaryRelevance(new J48()), 3, HierarchyBuilder.Method.Clustering);
            case "ecc" -> new BaggingML();
            case "ebr" -> {
                EnsembleML ensemble = new EnsembleML();
                ensemble.setClassifier(new BR());
                yield ensemble;
            }
            default -> throw new IllegalArgumentException(method);
        };
    }

    private static Instances rows(Instances data, String numbers) {
        Instances chosen = new Instances(data, 0);
        Arrays.stream(numbers.split(" ")).forEach(number -> chosen.add(data.get(Integer.parseInt(number))));
        return chosen;
    }

    private static Instances withLabelsLast(Instances data, int labels) throws Exception {
        Reorder reorder = new Reorder();
        reorder.setAttributeIndices((labels + 1) + "-last,1-" + labels);
        reorder.setInputFormat(data);
        Instances reordered = reorder.getOutputFormat();
        reordered.setClassIndex(-1);
        for (Instance row : data) {
            double[] values = row.toDoubleArray(), moved = new double[values.length];
            Arrays.setAll(moved, column -> values[(column + labels) % values.length]);
            reordered.add(row.copy(moved));
        }
        return reordered;
    }

    private static int[] labelsOf(Instance row, int labels) {
        return Arrays.stream(row.toDoubleArray(), 0, labels).mapToInt(value -> (int) value).toArray();
    }

    private static void hideLabels(Instances data, int first, int labels) {
        for (int row = 0; row < data.size(); row++) {
            double[] values = data.get(row).toDoubleArray();
            Arrays.fill(values, first, first + labels, 0);
            data.set(row, data.get(row).copy(values));
        }
    }

    private static double cpuSeconds() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() / 1e9;
    }
}
