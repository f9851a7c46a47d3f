package io.nodekeel.simulator.internal.report;

/**
 * What a column or a curve stands for.
 *
 * @param colour a class of the style sheet
 */
record Legend(String name, String colour) {}
