/* The routines that R calls, with their numbers of arguments. R knows r_NAME as C_NAME. */

/* handle.c */
ROUTINE(release, 1)
ROUTINE(is_live, 1)
ROUTINE(about, 0)

/* convert.c */
ROUTINE(result_parts, 2)

/* vectors.c */
ROUTINE(view_rows, 2)
ROUTINE(deep_copy, 1)

/* scan.c */
ROUTINE(scan, 1)

/* options.c */
ROUTINE(options_new, 0)
ROUTINE(options_set, 3)
ROUTINE(options_set_numbers, 3)
ROUTINE(options_set_names, 3)
ROUTINE(options_share, 2)
ROUTINE(options_describe, 1)

/* data.c */
ROUTINE(frame, 2)
ROUTINE(frame_from_csv, 2)
ROUTINE(frame_missing, 3)
ROUTINE(find_columns, 2)
ROUTINE(formula_needs, 2)
ROUTINE(formula_check, 3)
ROUTINE(dataset_from_matrix, 2)
ROUTINE(dataset_check_codes, 2)
ROUTINE(dataset_set_terms, 3)
ROUTINE(dataset_set_outcome, 3)
ROUTINE(dataset_from, 3)
ROUTINE(dataset_like, 3)
ROUTINE(dataset_stack, 3)
ROUTINE(dataset_like_needs, 1)
ROUTINE(dataset_n_rows, 1)
ROUTINE(dataset_names, 1)
ROUTINE(spline_knots, 2)
ROUTINE(spline_basis, 2)

/* bytes.c */
ROUTINE(model_export, 2)
ROUTINE(model_to_bytes, 1)
ROUTINE(model_from_bytes, 1)

/* model.c */
ROUTINE(fit, 3)
ROUTINE(model_from_coefficients, 2)
ROUTINE(model_load, 1)
ROUTINE(model_set_codes, 2)
ROUTINE(model_save, 2)
ROUTINE(write_file, 2)
ROUTINE(model_summary, 2)
ROUTINE(model_covariance, 1)
ROUTINE(model_predictors, 1)
ROUTINE(model_df, 1)
ROUTINE(model_wald_limits, 2)
ROUTINE(model_working_values, 2)
ROUTINE(model_history, 1)
ROUTINE(predict_values, 4)
ROUTINE(predict_dataset, 3)
ROUTINE(predict, 4)
ROUTINE(predict_needs, 2)
ROUTINE(holdout_needs, 3)
ROUTINE(recalibrate_prevalence, 2)
ROUTINE(recalibrate, 4)
ROUTINE(path, 2)
ROUTINE(path_summary, 2)
ROUTINE(path_coefficients, 1)
ROUTINE(path_names, 1)
ROUTINE(path_model, 2)
ROUTINE(path_predict, 4)

/* analysis.c */
ROUTINE(infer, 4)
ROUTINE(nested_test, 4)
ROUTINE(diagnostics, 3)
ROUTINE(auc_interval, 4)
ROUTINE(auc, 4)
ROUTINE(evaluate, 4)
ROUTINE(model_evaluate, 4)
ROUTINE(cross_validate, 2)
ROUTINE(validate, 2)
ROUTINE(sample_size, 1)
ROUTINE(split_frame, 3)
ROUTINE(split_csv, 4)
ROUTINE(plot, 3)
ROUTINE(report, 4)

/* impute.c */
ROUTINE(describe_missing, 3)
ROUTINE(impute, 2)
ROUTINE(impute_csv, 4)

/* tables.c */
ROUTINE(describe, 3)
ROUTINE(effects, 3)
ROUTINE(screen, 3)
ROUTINE(nomogram, 2)
ROUTINE(model_report, 3)
ROUTINE(html, 2)
