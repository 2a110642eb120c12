package mekatwin;

import java.lang.reflect.Modifier;
import java.util.Random;
import meka.classifiers.multilabel.MULAN;
import meka.classifiers.multilabel.MultiLabelClassifier;
import meka.core.A;
import mulan.classifier.MultiLabelLearner;
import weka.classifiers.SingleClassifierEnhancer;
import weka.core.OptionHandler;
import weka.core.Utils;

/** Making and recognising learners. */
public final class Learners {
    private static final String MULAN_METHODS = "BR|LP|CLR|RAkEL1|RAkEL2|MLkNN|IBLR_ML|BPMLL"
            + "|HOMER[.](BalancedClustering|Clustering|Random)[.][0-9]+"
            + "[.](?i:BinaryRelevance|LabelPowerset|ClassifierChain)";

    /** A chain in MEKA's shuffled order. CC itself does not shuffle for seed 0, as it did in 2013. */
    public static int[] shuffledChain(int labels, int seed) {
        int[] chain = A.make_sequence(labels);
        A.shuffle(chain, new Random(seed));
        return chain;
    }

    /** The object, with the options of a command line set, every one of which it must consume. */
    public static Object withOptions(Object object, String line) throws Exception {
        String[] options = Utils.splitOptions(line);
        if (object instanceof OptionHandler handler) {
            handler.setOptions(options);
        }
        Utils.checkForRemainingOptions(options);
        Object nested = object;
        while (nested instanceof SingleClassifierEnhancer outer) {
            // MEKA's wrapper reads its method only when it trains, and replaces some misspelt parts.
            if (outer instanceof MULAN wrapper && !wrapper.getMethod().matches(MULAN_METHODS)) {
                throw new IllegalArgumentException(
                        "MULAN has no method " + wrapper.getMethod() + "; -S must match " + MULAN_METHODS);
            }
            nested = outer.getClassifier();
        }
        return object;
    }

    public static boolean isLearner(String className) {
        try {
            Class<?> type = Class.forName(className, false, Learners.class.getClassLoader());
            boolean concrete = Modifier.isPublic(type.getModifiers()) && !Modifier.isAbstract(type.getModifiers());
            return concrete && (MultiLabelClassifier.class.isAssignableFrom(type)
                    || MultiLabelLearner.class.isAssignableFrom(type));
        } catch (ClassNotFoundException | LinkageError needsAnotherJar) {
            return false;
        }
    }
}
