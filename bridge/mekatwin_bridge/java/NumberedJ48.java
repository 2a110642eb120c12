package mekatwin;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.util.TreeMap;
import weka.classifiers.trees.J48;
import weka.core.Instances;

/** J48, unchanged but for a note of when it was trained, by which any model's trees can be put in order. */
public final class NumberedJ48 extends J48 {
    private static final long serialVersionUID = 1;
    private static long trained;
    private long number;

    /** For the learners that copy a tree by its class name and options. */
    public NumberedJ48() {}

    /** All options in one call from Python, which is cheaper than a call for each. */
    public NumberedJ48(float confidence, int minLeaf, boolean unpruned, boolean collapse, boolean subtreeRaising,
            boolean laplace, boolean mdlCorrection) {
        setConfidenceFactor(confidence);
        setMinNumObj(minLeaf);
        setUnpruned(unpruned);
        setCollapseTree(collapse);
        setSubtreeRaising(subtreeRaising);
        setUseLaplace(laplace);
        setUseMDLcorrection(mdlCorrection);
    }

    @Override
    public void buildClassifier(Instances data) throws Exception {
        super.buildClassifier(data);
        number = ++trained;
    }

    /** The text of every trained tree in a serialised model, in order of training. */
    public static String[] describeAll(byte[] model) throws IOException, ClassNotFoundException {
        TreeMap<Long, NumberedJ48> trees = new TreeMap<>();
        new ObjectInputStream(new ByteArrayInputStream(model)) {
            {
                enableResolveObject(true);
            }

            @Override
            protected Object resolveObject(Object object) {
                if (object instanceof NumberedJ48 tree && tree.number > 0) {
                    trees.put(tree.number, tree);
                }
                return object;
            }
        }.readObject();
        return trees.values().stream().map(J48::toString).toArray(String[]::new);
    }
}
